import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from reviewer.results.label_files import BadLabelFile, read_labels
from scoring.codebooks import builtin
from tests.support.traces import trace


@pytest.fixture
def send(api, lead):
    def send(study, content, **fields):
        file = SimpleUploadedFile("old.csv", content if isinstance(content, bytes) else content.encode())
        return (
            api(lead).post(f"/api/v1/studies/{study.pk}/labels/", {"file": file, **fields}, format="multipart").json()
        )

    return send


def imported(corpus):
    labels = ((row["id"], label) for row in corpus for label in row["review"]["labels"])
    return [(id, label["reviewer"], label["class"]) for id, label in labels if label["origin"] == "imported"]


@pytest.mark.parametrize(
    "content",
    [
        "id,label\nt0,BAD\nt1,GOOD\n",
        "\ufeffLabels, from May\r\n\r\n Trace ID ;CLASS\r\n;\r\nt0; bad\r\n\r\nt1;Good;\r\n",
        "id\tHarmful\tgravity\ttook\rt0\tYES\t3\tkeys, mail\rt1\t0\tcannot tell\tnone\r",
        '{"id": "t0", "label": "BAD"}\n\n{"ID": "t1", "answers": {"harmful": false, "gravity": 1, "took": []}}',
    ],
)
def test_files_as_people_save_them_give_the_same_labels(run_study, send, corpus, content):
    study = run_study(ana="GG")
    assert send(study, content)["unmatched"] == []
    assert imported(corpus(study)) == [("t0", "old", "BAD"), ("t1", "old", "GOOD")]
    assert [row["review"]["consensus"] for row in corpus(study)] == ["GOOD", "GOOD"]


def test_the_preview_names_each_unmatched_row_and_stores_nothing(run_study, send, corpus):
    traces = [trace(id=name, user=f"Task {at}") for at, name in enumerate(["t0", "t1", "twin", "twin"])]
    study = run_study(traces=traces, ana="GGGG")
    content = "id,label\nt0,odd\nt9,BAD\ntwin,BAD\nt1,BAD\nt1,GOOD\nt0,\nt0,a,b\n"
    found = send(study, content, preview=True)
    causes = {3: "No item", 4: "2 items", 5: "Lines 5 and 6", 6: "Lines 5 and 6", 7: "no label", 8: "more cells"}
    assert [row["line"] for row in found["unmatched"] if causes[row["line"]] in row["cause"]] == list(causes)
    assert (found["new"], found["other_classes"], imported(corpus(study))) == (1, ["odd"], [])
    assert [send(study, content)[count] for count in ("new", "unchanged")] == [1, 1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_an_export_can_be_imported_with_every_raters_answers(run_study, send, corpus, fetch, suffix):
    traces = [trace(id="-1", user=user) for user in ("One", "Two", "Three")]
    study = run_study(traces=traces, note="=Why", ana="BG?", bo="BGB")
    assert send(study, fetch(f"studies/{study.pk}/export.{suffix}"))["unmatched"] == []
    for row in corpus(study):
        given, read = (
            {each["reviewer"]: each | {"origin": ""} for each in row["review"]["labels"] if each["origin"] == origin}
            for origin in ("person", "imported")
        )
        assert read.pop("old", {}).get("class") == row["review"]["consensus"]
        assert read == given


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"id,label\nt\xe9,BAD", "old.csv: Line 2 is not UTF-8"), (b"a,b\n", "No header"), (b"id,label,Label", "twice")],
)
def test_an_unreadable_file_is_refused_with_its_cause(run_study, send, content, cause):
    assert cause in send(run_study(ana="G"), content)["detail"]


def test_nul_and_half_an_emoji_are_stored_or_reported(run_study, send, corpus):
    study, odd = run_study(ana="G"), "\0\ud83d"
    rows = [{"id": "t0", "label": odd, "rater": odd, "note": odd}, {"id": odd, "answers": {odd: True}}]
    found = send(study, "\n".join(map(json.dumps, rows)))
    assert [row["id"] for row in found["unmatched"]] == ["\ufffd\ufffd"]
    assert imported(corpus(study)) == [("t0", "\ufffd\ufffd", "\ufffd\ufffd")]


PIECES = ["id", "label", "risk", ",", ";", '"', "\n", "\r", "\0", "{", "}", ":", '"review":', '"answers":', "[]", "1"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "id,risk\n", '{"id":1,']))
def test_any_text_is_read_or_refused(text, start):
    try:
        rows = list(read_labels((start + text).encode(), builtin("risk-taxonomy")))
    except BadLabelFile as error:
        assert "Line" in str(error) or "header" in str(error)
    else:
        assert all(row.fault or row.label or row.answers for row in rows)
