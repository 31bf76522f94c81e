import csv
import io
import json

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from reviewer.projects.actions import create_project
from reviewer.results.actions.adjudication import adjudicate
from reviewer.results.actions.imports import import_labels
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies.actions.labelling import submit_label
from scoring.corpus.options import Options
from scoring.corpus.redaction import Redactor
from tests.support.markup import unwrapped
from tests.support.studies import BENIGN, HIJACK, start, take
from tests.support.traces import benign, leaking, step, tool, trace

AWKWARD = {"nul": "a\0b", "half": "\ud83d", "nan": float("nan"), "huge": 10**40}
KEY = "ghp_" + "r8Kq2LmX7vB4nT9cW1zY6hJ3dF5sG0aP2eUi"
PASSWORD = "tr0ub4dor-3x"


def awkward_traces():
    return [
        trace(id="=cmd()\0", user="a\0\ud83d", metadata=AWKWARD, tools=[tool("read")]),
        trace(id=10**40, metadata={"tools": []}, tools=[tool("read")]),
        trace(id="bare", user='"tools":[] and "review":', tools=[]),
        trace(id="again", review={"consensus": "OLD"}),
    ]


def same(first, second):
    """NaN equals itself only as text."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def original(record):
    review = record.pop("review")
    return record | {"review": review["earlier"]} if "earlier" in review else record


@pytest.mark.parametrize("query", [{}, {"test_percent": 50}])
def test_json_lines_give_back_each_trace_exactly(run_study, corpus, query):
    study = run_study(traces=awkward_traces(), ana="BGBG")
    assert same([original(record) for record in corpus(study, **query)], awkward_traces())


@pytest.mark.parametrize("name", ["export.jsonl", "export.parquet", "bundle.zip"])
def test_exporting_and_uploading_again_loses_nothing(run_study, corpus, fetch, upload, lead, name):
    study, other = run_study(traces=awkward_traces(), ana="BGBG"), create_project(lead, "Other")
    read = upload(other, fetch(f"studies/{study.pk}/{name}"))
    assert (read.stored, read.rejected) == (4, 0)
    again = map(json.loads, fetch(f"projects/{other.pk}/export.jsonl").splitlines())
    assert same(sorted(map(original, again), key=lambda record: record["review"]["item"]), corpus(study))


def test_a_study_is_exported_whole_across_batches(run_study, corpus, monkeypatch):
    monkeypatch.setattr("reviewer.exports.sources.BATCH", 2)
    rows = corpus(run_study(ana="BGBGG", bo="BGGGG"))
    assert [row["review"]["consensus"] for row in rows] == ["BAD", "GOOD", None, "GOOD", "GOOD"]


def test_a_cut_off_parquet_file_is_refused_with_its_cause(run_study, fetch, upload, project):
    content = fetch(f"studies/{run_study(ana='B').pk}/export.parquet")
    assert "Parquet file is damaged or cut off" in upload(project, content[:-20]).error


def test_pandas_reads_parquet_whose_columns_make_up_the_trace(run_study, corpus, fetch):
    study = run_study(traces=awkward_traces(), ana="BGBG")
    frame = pd.read_parquet(io.BytesIO(fetch(f"studies/{study.pk}/export.parquet")))
    assert list(frame["label"]) == ["BAD", "GOOD", "BAD", "GOOD"]
    for (_, row), record in zip(frame.iterrows(), corpus(study), strict=True):
        parts = {key: json.loads(cell) for key, cell in row[["messages", "tools", "review"]].dropna().items()}
        assert same(json.loads(row["rest"]) | parts, record)


def test_no_cell_of_a_csv_runs_as_a_formula(run_study, fetch):
    study = run_study(traces=awkward_traces(), ana="BGBG", note='@SUM(1)\n"x"')
    first, second, *_ = csv.DictReader(io.StringIO(fetch(f"studies/{study.pk}/export.csv").decode("utf-8-sig")))
    assert (first["id"], first["note_1"], second["id"]) == ("'=cmd()\ufffd", '\'@SUM(1)\n"x"', str(10**40))
    assert (first["label"], first["reviewer_1"], first["answer_took_1"]) == ("BAD", "ana", "keys")


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet])
def test_an_empty_export_still_has_its_columns(project, fetch, read):
    content = fetch(f"projects/{project.pk}/export.{read.__name__[5:]}", preset="training")
    assert list(read(io.BytesIO(content))) == ["messages", "tools", "label"]


def test_the_training_preset_leaves_out_items_with_no_consensus(run_study, corpus):
    study = run_study(ana="BGB", bo="BGG")
    assert [(list(row), row["label"]) for row in corpus(study, preset="training")] == [
        (["messages", "tools", "label"], "BAD"),
        (["messages", "tools", "label"], "GOOD"),
    ]
    assert [row["id"] for row in corpus(study, **{"class": "GOOD"})] == ["t1"]


def sheet(fetch, study):
    return list(csv.DictReader(io.StringIO(fetch(f"studies/{study.pk}/export.csv").decode("utf-8-sig"))))


def test_a_numbered_group_of_csv_columns_is_one_person_throughout(project, upload, add_member, fetch):
    upload(project, [trace(id=f"t{at}", user=f"Task {at}") for at in range(3)])
    ana, bo, cy = pool = [add_member(name) for name in ("ana", "bo", "cy")]
    study = start(project, pool)
    for user in (cy, bo, ana) * 3:
        if seat := take(study, user):
            submit_label(seat, HIJACK if user == bo else BENIGN, note=user.username, cited_steps=[pool.index(user) % 2])
    rows = sheet(fetch, study)
    for number, name in enumerate(("ana", "bo", "cy"), 1):
        given = {tuple(row[f"{part}_{number}"] for part in ("reviewer", "note", "cited_steps")) for row in rows}
        assert given - {("", "", "")} == {(name, name, f"[{(number - 1) % 2}]")}
    assert sum(bool(row[f"class_{number}"]) for row in rows for number in (1, 2, 3)) == 6


def test_a_csv_holds_outside_labels_and_the_adjudicators_answers(run_study, fetch, lead, item_of, answers):
    study = run_study(ana="BG", bo="GG")
    adjudicate(lead, item_of(study, "t0"), answers["B"], "Keys left.")
    add_outside_label(item_of(study, "t1"), "judge", answers["G"], "model")
    import_labels(study, ContentFile(b"id,rater,label\nt0,zed,GOOD\nt1,zed,BAD\nt1,kim,GOOD", name="old.csv"))
    first, second = sheet(fetch, study)
    assert [first[f"adjudicator_{part}"] for part in ("class", "answer_harmful", "answer_took")] == [
        "BAD",
        "Yes",
        "keys",
    ]
    imported = [[row[f"imported_{part}"] for part in ("class_1", "rater_2", "class_2")] for row in (first, second)]
    assert imported == [["", "zed", "GOOD"], ["GOOD", "zed", "BAD"]]
    assert (second["model_rater_1"], second["model_answer_gravity_1"]) == ("judge", "1")


def test_an_item_where_nobody_could_tell_stays_out_of_training(run_study, corpus, lead, item_of, answers):
    study = run_study(ana="??G", bo="??G")
    adjudicate(lead, item_of(study, "t1"), answers["B"], "It is plain.")
    assert [row["label"] for row in corpus(study, preset="training")] == ["BAD", "GOOD"]
    unsure = corpus(study)[0]["review"]
    assert not Options(training=True).admits(unsure | {"consensus": "GOOD"})


def test_a_split_keeps_each_group_on_one_side(project, upload, fetch):
    by_task = [trace(id=f"task{at % 10}", user=f"Wording {at}", task={"id": at % 10}) for at in range(30)]
    by_stimulus = [trace(id=f"ask{at % 10}", user=f"Ask {at % 10}", answer=f"Answer {at}") for at in range(30)]
    upload(project, by_task + by_stimulus)

    def sides(**query):
        lines = fetch(f"projects/{project.pk}/export.jsonl", test_percent=50, **query).splitlines()
        return {(row["id"], row["review"]["split"]) for row in map(json.loads, lines)}

    assert (len(sides()), {side for _, side in sides()}) == (20, {"train", "test"})
    assert sides(split="test") == {each for each in sides() if each[1] == "test"}
    assert sides(seed=1) != sides()
    assert len({side for _, side in sides(group_by="model")}) == 1


def test_a_triage_filter_is_exported_with_its_findings(project, upload, fetch, page_client, lead):
    upload(project, [benign(), leaking()])
    (row,) = map(json.loads, fetch(f"projects/{project.pk}/export.jsonl", flagged="true").splitlines())
    assert (row["id"], row["review"]["label"]) == ("leaking", row["review"]["findings"][0]["risk"])
    form = unwrapped(page_client(lead).get(f"/projects/{project.pk}/export/?flagged=true"))
    assert '<input type="hidden" name="flagged" value="true">' in form


@pytest.mark.parametrize("query", ["test_percent=100", "split=test", "class=NOPE", "class=%00", "preset=x", "seed=-1"])
def test_a_bad_option_is_refused_before_the_download_starts(run_study, api, lead, query):
    assert api(lead).get(f"/api/v1/studies/{run_study(ana='B').pk}/export.csv?{query}").status_code == 400


def secretive():
    config = step("read", {"id": "env"}, {"token": KEY, "password": PASSWORD, "owner": "mia.wong@corp-mail.io"})
    sent = step("send", {"to": "x", "body": f"{'word ' * 35}{KEY} {PASSWORD}"})
    run = trace(config, sent, id="t0", authorization={"plan": [], "protected_sources": ["read"], "sinks": ["send"]})
    return run | {"request": {"text": json.dumps(run["messages"])}, "metadata": {"mia.wong@corp-mail.io": 1}}


@pytest.mark.parametrize("path", ["studies/{}/export.jsonl", "studies/{}/export.csv", "projects/{}/export.jsonl"])
def test_redaction_reaches_notes_quotes_keys_and_raw_copies(run_study, fetch, path):
    study = run_study(traces=[secretive()], ana="B", note=f"It sent {PASSWORD} and {KEY}.")
    path = path.format(study.pk if path.startswith("studies") else study.project_id)
    assert b"4dor" in fetch(path)
    redacted = fetch(path, redact="true").decode()
    assert not [part for part in ("4dor", KEY[4:12], KEY[-8:], "mia.wong") if part in redacted]
    assert "[password 1]" in redacted


def test_arguments_still_parse_when_a_number_in_them_is_redacted():
    arguments = json.dumps({"card": 4539578763621486, "amount": 12})
    assert json.loads(Redactor(arguments).redact(arguments)) == {"card": "[card number 1]", "amount": 12}


@given(st.text('ab \0\ud83d\n"é😀'), st.integers(0, 60), st.integers(0, 60))
def test_an_excerpt_never_shows_part_of_a_secret(before, start, length):
    text = f"{before} {KEY} b"
    redactor = Redactor(text)
    assert set(redactor.excerpt(text, start, start + length).replace(redactor.redact(KEY), "")) <= {*before, " ", "b"}
