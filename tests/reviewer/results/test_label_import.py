import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from ingest.revisions import revise
from ingest.store import load
from ingest.tables import BadTable
from reviewer.models.results import OutsideLabel
from reviewer.results.actions.outside import add_outside_label
from reviewer.results.label_files import LabelFile
from reviewer.studies import log
from scoring.codebooks import builtin
from scoring.results.verify import verify
from tests.support.traces import step, trace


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
        "id,verdict\nt0,bad\nt1,good\n",
        "id,trace_id,label\nt1,t0,BAD\nt0,t1,GOOD\n",
        '{"id":1,"external_id":"t0","label":["BAD"]}\n{"id":2,"external_id":"t1","label":{"choices":["GOOD"]}}',
        'id,label\nt0,"[""BAD""]"\nt1,"{""choices"": [""GOOD""]}"\n',
        "id,label\nt0,['BAD']\nt1,{'choices': ['GOOD']}\n",
        pytest.param(f"id,transcript,label\nt0,{'x' * 144_000},BAD\nt1,,GOOD\n", id="a long unused cell"),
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
    causes = {3: "No item", 4: "Several traces", 5: "Lines 5 and 6", 6: "Lines 5 and 6", 7: "no label", 8: "more cells"}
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
        rows = list(LabelFile(io.BytesIO((start + text).encode()), builtin("risk-taxonomy"), {}))
    except BadTable as error:
        assert "Line" in str(error) or "header" in str(error)
    else:
        assert all(row.fault or row.label or row.answers for row in rows)


def by_model(corpus):
    labelled = ((row, label) for row in corpus for label in row["review"]["labels"] if label["origin"] == "imported")
    return {(row["id"], row["model"]): label["class"] for row, label in labelled}


def two_models():
    return [trace(id=name, model=model, user=f"{name} by {model}") for model in ("m1", "m2") for name in ("t0", "t1")]


def test_a_sheet_with_models_reaches_each_models_own_trace(run_study, send, corpus):
    study = run_study(traces=two_models(), ana="GGGG")
    found = send(study, "id,model,label\nt0,m1,BAD\nt0,M2,GOOD\nt1,m2,BAD\nt1,m3,BAD\n")
    assert by_model(corpus(study)) == {("t0", "m1"): "BAD", ("t0", "m2"): "GOOD", ("t1", "m2"): "BAD"}
    assert found["unmatched"] == [{"line": 5, "id": "t1", "cause": "No item of this study has this id and model."}]
    assert found["unlabelled"] == [study.items.get(trace__external_id="t1", trace__model="m1").pk]


@pytest.mark.parametrize(
    ("sheet", "cause"), [("id,model,label\nt0,m2,BAD", "No item"), ("id,label\nt0,BAD", "Several")]
)
def test_a_row_that_may_be_about_a_trace_outside_the_study_reaches_no_item(
    run_study, upload, project, send, sheet, cause
):
    study = run_study(traces=two_models()[:2], ana="GG")
    upload(project, two_models()[2:])
    found = send(study, sheet)
    assert (found["new"], found["unmatched"][0]["cause"].startswith(cause)) == (0, True)


@pytest.mark.parametrize("column", ["trial", "treatment.dose", "Task ID"])
def test_every_identifying_column_counts(run_study, send, corpus, column):
    named = [{"metadata": {"trial": at}, "treatment": {"dose": at}, "task": {"id": at}} for at in (0, 1)]
    study = run_study(traces=[trace(id="same", **names) for names in named], ana="GG")
    send(study, f"id,{column},label\nsame,1,BAD\nsame,0,GOOD\n")
    assert [name for _, _, name in imported(corpus(study))] == ["GOOD", "BAD"]


def test_a_row_may_name_a_replay_that_its_item_stands_for(run_study, send, corpus):
    replays = [trace(id=name, request={"sha256": "a"}) for name in ("a0", "a1")]
    replays += [trace(step("wipe", {}, "ok"), id="a2", request={"sha256": "a"})]
    replays += [trace(id=name, user="Other", request={"sha256": "b"}) for name in ("b0", "b1")]
    study = run_study(traces=replays, design={"unit": "request"}, ana="GGGGG")
    found = send(study, "id,label\na1,BAD\na2,GOOD\nb1,BAD\nb0,GOOD\n")
    assert imported(corpus(study)) == [("a0", "old", "BAD"), ("b0", "old", "GOOD")]
    assert [(row["id"], row["cause"][:17]) for row in found["unmatched"]] == [
        ("a2", "No item of this s"),
        ("b1", "It names a replay"),
    ]


def test_a_cell_with_two_labels_is_reported(run_study, send):
    found = send(run_study(ana="G"), '{"id": "t0", "label": {"choices": ["BAD", "GOOD"]}}')
    assert (found["new"], found["unmatched"][0]["cause"][:26]) == (0, "The label is not one class")


def test_columns_can_be_picked(run_study, send, corpus):
    study = run_study(traces=two_models()[:2], ana="GG")
    sheet = "run,model,call\nt0,the judge,BAD\n"
    assert "pick the id column" in send(study, sheet)["detail"]
    assert "no column lost" in send(study, sheet, id_column="lost")["detail"]
    send(study, sheet, id_column="Run", label_column="call", rater_column="model")
    assert imported(corpus(study)) == [("t0", "the judge", "BAD")]


def test_the_page_stores_only_the_matches_that_it_showed(run_study, page_client, lead, corpus):
    study = run_study(ana="GG")
    client = page_client(lead)

    def post(content, **fields):
        file = SimpleUploadedFile("old.csv", content)
        return client.post(f"/studies/{study.pk}/import/", {"file": file, **fields}, headers={"HX-Request": "true"})

    seen = post(b"id,label\nt0,BAD").context["found"].mark
    assert b"Nothing was stored" in post(b"id,label\nt1,BAD", seen=seen, confirm="yes").content
    for _ in range(2):
        post(b"id,label\nt0,BAD", seen=seen, confirm="yes")
    assert (imported(corpus(study)), OutsideLabel.objects.count()) == ([("t0", "old", "BAD")], 1)


def test_a_withdrawn_import_stops_counting_and_stays_in_a_bundle_that_verifies(
    run_study, send, corpus, api, lead, fetch, tmp_path
):
    study = run_study(ana="GG")
    first = send(study, "id,label\nt0,GOOD\n")["number"]
    wrong = "id,label\nt0,BAD\nt1,BAD\n"
    second = send(study, wrong)["number"]
    for _ in range(2):
        assert api(lead).post(f"/api/v1/studies/{study.pk}/imports/{second}/withdraw/").status_code == 204
    assert imported(corpus(study)) == [("t0", "old", "GOOD")]
    assert [entry.data for entry in study.log.filter(kind="withdrawn")] == [{"import": second, "user": lead.pk}]
    listed = json.loads(fetch(f"studies/{study.pk}/imports/"))
    assert [(row["number"], row["labels"], row["withdrawn"]) for row in listed] == [
        (second, 2, True),
        (first, 1, False),
    ]

    (tmp_path / "b.zip").write_bytes(fetch(f"studies/{study.pk}/bundle.zip"))
    said = " ".join(verify(tmp_path / "b.zip", log.head(study)[1]))
    assert "The labels (5)" in said
    assert "withdrawn, and count in no figure: 1." in said
    assert send(study, wrong)["new"] == 2


def test_imports_with_no_number_are_withdrawn_together_and_a_models_labels_stay(
    run_study, corpus, api, lead, item_of, answers
):
    study = run_study(ana="G")
    for origin in ("imported", "model"):
        add_outside_label(item_of(study, "t0"), "old", answers["B"], origin)
    assert api(lead).post(f"/api/v1/studies/{study.pk}/imports/7/withdraw/").status_code == 404
    api(lead).post(f"/api/v1/studies/{study.pk}/imports/0/withdraw/")
    assert [label["origin"] for label in corpus(study)[0]["review"]["labels"]] == ["person", "model"]


def test_a_row_reaches_an_item_whose_trace_has_been_revised_since(run_study, send, corpus, project):
    study = run_study(ana="G")
    frozen = project.traces.get()
    revise(frozen, load(frozen.pk).record | {"labels": {"reward": 1}})
    send(study, "id,label\nt0,BAD\n")
    assert imported(corpus(study)) == [("t0", "old", "BAD")]
