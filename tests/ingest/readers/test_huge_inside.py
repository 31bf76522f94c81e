"""Small files that unpack to huge values. The limits are lowered; `benchmarks/refusals.py` has the real sizes."""

import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import limits, zstd
from ingest.readers import Record, UnreadableFile, read
from ingest.readers.brackets import Brackets
from tests.support.formats import INSPECT_HEADER, SAMPLE, read_all, zipped
from tests.support.traces import benign

MB = limits.MB
MESSAGES = json.dumps(benign()["messages"])
PACKINGS = {
    "gzip": lambda huge, sound: gzip.compress(huge + sound, 1),
    "zstd in a zip": lambda huge, sound: zipped({"runs.zst": zstd.compress(huge + sound)}),
    "eval": lambda huge, _: zipped({"header.json": INSPECT_HEADER, "samples/1.json": huge, "samples/2.json": SAMPLE}),
}


@pytest.fixture(autouse=True)
def small_traces(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)


@pytest.mark.parametrize("between", [b"", b"\n"], ids=["on one line", "indented"])
@pytest.mark.parametrize("packing", PACKINGS)
def test_a_document_past_its_limit_is_never_held_and_costs_only_itself(monkeypatch, packing, between):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_MB", 20)
    sample = b'{"id": "%s \\" ]}"},%s' % (b"x" * 1000, between)
    huge = b'{%s"samples": [%s{}]}\n' % (between, sample * 21_000)
    content = PACKINGS[packing](huge, json.dumps(benign()).encode())
    tracemalloc.start()
    try:
        records, [rejected], _ = read_all(content)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (len(records), rejected.line) == (1, 1)
    assert "over the limit of 20 MB" in rejected.cause
    assert peak < 20 * MB


@given(st.text('\\"[]{}é'), st.integers(1, 9))
def test_a_value_ends_in_the_piece_with_its_last_bracket(text, size):
    inside = json.dumps([text, {text: [[], text]}]).encode()[1:]
    *pieces, last = (inside[start : start + size] for start in range(0, len(inside), size))
    brackets = Brackets(1)
    assert all(brackets.pass_over(piece) for piece in pieces)
    assert not brackets.pass_over(last + b",[[")


@pytest.mark.parametrize("kind", [tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE])
def test_a_huge_tar_header_is_refused_unread(kind):
    header = tarfile.TarInfo("name")
    header.type, header.size = kind, 2000 * MB
    with pytest.raises(UnreadableFile, match="a member's header is over 16 MB"):
        read_all(header.tobuf(tarfile.GNU_FORMAT))


def test_a_zip_of_too_many_members_is_refused_before_its_index_is_read(monkeypatch):
    content = zipped(dict.fromkeys("abc", b""))
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 2)
    with pytest.raises(UnreadableFile, match="TRACEJURY_MAX_ARCHIVE_MEMBERS"):
        read_all(content.replace(zipfile.stringCentralDir, b"????"))


def as_parquet(column, **options):
    file = io.BytesIO()
    pq.write_table(pa.table({"messages": column}), file, compression="zstd", **options)
    return file.getvalue()


def outcomes(content):
    """Each row's, and then why the rest was not read."""
    found = []
    with pytest.raises(UnreadableFile) as refusal:
        found.extend("read" if isinstance(each, Record) else each.cause for each in read(io.BytesIO(content)))
    return found, str(refusal.value)


@pytest.mark.parametrize("store_schema", [False, True], ids=["text", "categorical"])
def test_a_huge_parquet_row_costs_only_itself_until_there_are_ten(store_schema):
    column = pa.DictionaryArray.from_arrays([0, 1, 0] + [1] * 100_000, [MESSAGES, "x" * 2 * MB])
    found, refusal = outcomes(as_parquet(column, store_schema=store_schema))
    over = limits.over("MAX_TRACE_MB")
    assert found == ["read", f"the row is {over}", "read", *[f"the row is {over}"] * 9]
    assert refusal == f"10 of its rows are {over}, so nothing after row 12 was read"


def test_a_parquet_row_that_no_index_warns_of_is_stopped_as_it_unpacks(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARQUET_MEMORY_MB", 200)
    cells = pa.DictionaryArray.from_arrays([0] * 1500, ["x" * MB])
    content = as_parquet(pa.ListArray.from_arrays([0, len(cells)], cells), store_schema=False)
    found, refusal = outcomes(gzip.compress(content))
    assert found == []
    assert refusal.startswith(f"unpacking row 1 is {limits.over('MAX_PARQUET_MEMORY_MB')}")
