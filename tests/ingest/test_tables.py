import csv
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import limits
from ingest.matching import HEADER_NAMES, Index, key_columns
from ingest.tables import BadTable, Table


def table(text):
    return Table(io.BytesIO(text.encode()), HEADER_NAMES)


CELLS = st.text('ab ,;"\n\t|é', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t|"), st.sampled_from(["", "\ufeffMay, final\r\n\r\n"]))
def test_what_a_spreadsheet_writes_is_read_back(rows, separator, title):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Trace ID", "note"), *rows])
    assert [(row.text("trace_id"), row.text("note")) for row in table(title + text.getvalue())] == rows


def test_a_row_is_reported_at_the_line_where_it_starts():
    rows = list(table('id,note\na,"two\nlines"\nb,"open\nc,lost\nd,"x"\ne,kept\n'))
    assert [(row.line, row.text("id")) for row in rows] == [(2, "a"), (4, ""), (7, "e")]
    assert "nothing is read up to line 6" in rows[1].fault


def test_a_header_with_no_known_name_is_found_below_a_title():
    assert list(table("May; final\nrun;call;who\na;b;c\nd;e;f\n").columns) == ["run", "call", "who"]


@pytest.mark.parametrize("text", ['[\n{"id": 1}]', '{\n"id": 1}'])
def test_a_json_document_is_refused_with_what_to_do(text):
    with pytest.raises(BadTable, match="one object on each line"):
        table(text)


def test_a_table_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("ingest.tables.MAX_TABLE_MB", 0)
    with pytest.raises(BadTable, match="over the limit"):
        table("id,label")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,traceId\n7,a", {"id": "traceid"}),
        ("id,instance_id\n7,a", {"id": "instance_id"}),
        ("id,instance_id\nrun-7,a", {"id": "id"}),
        ("id,task,Model\na,Book a flight,m", {"id": "id", "model": "model"}),
        ("id,metadata.seconds\na,11.3", {"id": "id"}),
        ("task,epoch,metadata.Seed\na,1,2", {"task": "task", "trial": "epoch", "metadata.Seed": "metadata.seed"}),
    ],
)
def test_identifying_columns_are_found_by_name(text, columns):
    assert key_columns(table(text)) == columns


def test_a_key_is_passed_over_only_when_no_trace_with_that_id_states_it():
    index = Index([({"id": "a"}, 1), ({"id": "b"}, 2), ({"id": "b", "model": "m"}, 3)])
    assert index.find({"id": "a", "model": "other"}) == {1}
    assert index.find({"id": "b", "model": "other"}) == set()
    assert index.find({"id": "b"}) == {2, 3}
    assert index.find({"model": "m"}) == set()


def test_a_line_past_the_limit_is_refused_by_its_number(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)
    with pytest.raises(BadTable, match=r"Line 3 is over the limit of 1 MB"):
        table("id,label\na,b\n" + "," * 2 * limits.MB)


def test_a_large_table_is_never_held_as_text_and_a_bad_byte_in_it_is_found():
    rows = 3000
    content = ("id,note\n" + f"a,{'🙂' * 10}{'x' * 4000}\n" * rows).encode()
    tracemalloc.start()
    try:
        assert sum(1 for _ in Table(io.BytesIO(content), HEADER_NAMES)) == rows
        assert tracemalloc.get_traced_memory()[1] < 2 * len(content)
    finally:
        tracemalloc.stop()
    with pytest.raises(BadTable, match=f"Line {rows + 2} is not UTF-8"):
        Table(io.BytesIO(content + b"b,\xf0\x9f"), HEADER_NAMES)
