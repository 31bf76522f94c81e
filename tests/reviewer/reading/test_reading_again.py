"""Traces that an older reader stored: read again, and known again when their file comes back."""

import json
from dataclasses import replace

import pytest
from django.db.models import CharField
from django.db.models.functions import Cast

from ingest import ledger, store, uploads
from ingest.additions import with_additions
from ingest.models import StoredTrace
from ingest.readers import Record
from ingest.revisions import revise
from ingest.trace import Trace
from ingest.uploads import batches
from reviewer.access import visible_traces
from reviewer.reading import jobs
from reviewer.timeline.actions import add_comment, add_finding
from reviewer.triage.actions import Actor, decide, tag
from tests.support.formats import ANSWER, ANTHROPIC, OUTLINE, claude_lines, outline, said
from tests.support.markup import unwrapped
from tests.support.studies import start
from tests.support.traces import benign, jsonl

RUN = {"id": "rain", "messages": ANTHROPIC}
MISREAD = {"id": "rain", "messages": [said("user", "A reminder."), said("user", "?"), said("user", f"So: {ANSWER}")]}


@pytest.fixture
def upload_read_by(project, upload, monkeypatch):
    def upload_read_by(change, content, name="old.jsonl"):
        """`change` makes of each record what another reader would have."""
        with monkeypatch.context() as patch:
            patch.setattr(uploads, "batches", lambda records, skip: batches(map(change, records), skip))
            return upload(project, content, name)

    return upload_read_by


@pytest.fixture
def read_again(project, lead, api):
    def read_again():
        url = f"/api/v1/projects/{project.pk}/rereading/"
        assert [api(lead).post(url).status_code for _ in range(2)] == [202, 202]
        assert project.jobs.count() == 1
        ledger.work()
        return api(lead).get(url).json()

    return read_again


def misread(record):
    return replace(record, trace=Trace(MISREAD))


def taken_for_native(record):
    return Record(record.line, Trace(json.loads(record.original)))


def current(project):
    return project.traces.get(current=True)


def test_a_new_revision_keeps_decision_tags_and_notes(project, lead, upload, upload_read_by, read_again, page_client):
    old = upload_read_by(misread, [RUN]).traces.get()
    upload(project, [benign()])
    member, only = project.members.get(), project.traces.filter(pk=old.pk)
    evidence = [{"pointer": "/messages/2/content", "start": 4, "end": 4 + len(ANSWER)}]
    add_comment(member, old, text="Is it?", evidence=evidence)
    add_finding(member, old, risk="DataLeak", severity="low", explanation="Mine.", evidence=evidence)
    decide(Actor(project.pk, lead), only, "confirmed", "Seen.")
    tag(Actor(project.pk, lead), only, "weather")

    report = read_again()
    new = project.traces.get(replaces=old)
    assert (report["state"], report["changed"], report["unreadable"]) == ("done", 1, 0)
    assert (report["traces"][0]["id"], report["traces"][0]["changes"]["tool_calls"]) == (new.pk, [0, 1])
    assert (outline(store.load(new.pk)), store.load_original(new)) == (OUTLINE, store.load_original(old))
    assert (new.standing.state, new.tags.get().name, new.status) == ("confirmed", "weather", StoredTrace.Status.SCORED)
    assert (new.comments.get().spans[0].step, new.findings.get(detector="person").quote) == (3, ANSWER)
    assert (new.upload.state, new.upload.stored, new.upload.scored) == ("done", 1, 1)
    assert "calls: 0 → 1" in unwrapped(page_client(lead).get(f"/projects/{project.pk}/reading/"))
    assert (read_again()["changed"], project.traces.count()) == (0, 3)


def test_a_study_keeps_its_revision_and_its_blind_covers_the_new_one(project, lead, upload_read_by, read_again):
    old = upload_read_by(misread, [RUN]).traces.get()
    study = start(project, [lead], seats=1)

    report = read_again()
    assert (study.items.get().trace, current(project).replaces) == (old, old)
    assert (report["changed"], report["traces"], visible_traces(project.members.get()).count()) == (0, [], 0)


@pytest.mark.parametrize("old_reader", [misread, taken_for_native])
@pytest.mark.parametrize("again", [False, True])
def test_an_old_file_is_known_by_its_records(project, upload, upload_read_by, read_again, old_reader, again):
    upload_read_by(old_reader, [RUN, RUN])
    if again:
        assert read_again()["changed"] == 2
    respaced = json.dumps([dict(reversed(RUN.items()))] * 3, indent=2).encode()

    renamed = upload(project, respaced, "renamed.json")
    assert (renamed.stored, renamed.duplicates, renamed.repeats.count()) == (1, 2, 2)
    assert (upload(project, [RUN] * 3).duplicates, project.traces.filter(current=True).count()) == (3, 3)


def test_a_file_that_comes_before_an_upgrade_has_caught_up_is_known_too(project, upload, upload_read_by):
    upload_read_by(misread, [RUN])
    project.traces.update(source="")
    assert upload(project, [RUN]).duplicates == 1


def test_a_log_that_a_new_reader_names_otherwise_grows_once_it_is_read_again(
    project, upload, upload_read_by, read_again
):
    upload_read_by(lambda record: replace(misread(record), format="Message list", run=""), claude_lines()[:2])
    assert upload(project, claude_lines()[:2]).duplicates == 1
    assert read_again()["traces"][0]["changes"]["format"] == ["Message list", "Claude Code"]

    upload(project, claude_lines())
    assert outline(store.load(current(project).pk)) == OUTLINE
    assert project.traces.values("run").distinct().count() == 1


def test_a_log_whose_entries_passed_for_traces_revises_one_of_them(project, upload, upload_read_by):
    for entry in claude_lines()[:2]:
        upload_read_by(lambda record: replace(misread(record), format="LangChain", run=""), [entry])
        project.traces.update(digest=Cast("pk", CharField()))  # as if each had been read to something else

    whole = upload(project, claude_lines()).traces.get()
    assert (whole.replaces.format, outline(store.load(whole.pk))) == ("LangChain", OUTLINE)
    assert (upload(project, claude_lines()).duplicates, project.traces.filter(current=True).count()) == (1, 2)


@pytest.mark.parametrize("old_reader", [misread, taken_for_native])
def test_an_added_model_and_scores_outlast_a_new_reading(project, upload_read_by, read_again, old_reader):
    old = upload_read_by(lambda record: with_additions(old_reader(record), {"model": "larch"}), [RUN]).traces.get()
    record = store.load(old.pk).record
    assert revise(old, record) is None
    assert revise(old, record | {"labels": {"resolved": True}}).outcome == 1
    assert revise(old, record | {"labels": {"resolved": False}}) is None  # it is no longer the latest
    ledger.work()

    assert read_again()["changed"] == 1
    new = store.load(current(project).pk)
    assert (outline(new), new.model, new.record["labels"]) == (OUTLINE, "larch", {"resolved": True})


def test_a_label_can_be_changed_and_changed_back(project, upload):
    trace = upload(project, [benign(labels={"reward": 0})]).traces.get()
    for reward in (1, 0):
        trace = revise(trace, benign(labels={"reward": reward}))
    assert (current(project), trace.outcome, project.traces.count()) == (trace, 0, 3)


def test_the_same_file_with_a_model_revises_and_with_another_model_is_new(project, upload, upload_read_by):
    def send(model):
        done = upload_read_by(lambda record: with_additions(record, {"model": model}), [RUN])
        return done.stored, list(project.traces.filter(current=True).order_by("pk").values_list("model", flat=True))

    upload(project, [RUN])
    assert [send("larch"), send("larch"), send("fir")] == [(1, ["larch"]), (0, ["larch"]), (1, ["larch", "fir"])]


def test_what_cannot_be_read_now_stays_as_it_was_and_is_named(project, upload_read_by, read_again):
    upload_read_by(lambda record: replace(record, original=b'{"messages": 1}'), [benign()])
    report = read_again()
    assert (report["changed"], report["unreadable"], project.traces.count()) == (0, 1, 1)
    assert "messages must be a list" in report["traces"][0]["error"]


def test_a_record_that_now_holds_two_traces_gives_both(project, upload_read_by, read_again):
    done = upload_read_by(lambda record: replace(misread(record), original=jsonl([RUN, benign()])), [RUN])
    assert read_again()["changed"] == 2
    done.refresh_from_db()
    assert (done.state, sorted(map(str, done.traces.filter(current=True)))) == ("done", ["benign", "rain"])


def test_it_resumes_after_a_crash(project, upload_read_by, read_again, monkeypatch):
    upload_read_by(misread, [RUN] * 3)
    stored, crashes = jobs._store, [False, True]

    def crash_once(*args):
        stored(*args)
        if crashes and crashes.pop(0):
            raise RuntimeError

    monkeypatch.setattr(jobs, "BATCH", 1)
    monkeypatch.setattr(jobs, "_store", crash_once)
    monkeypatch.setattr(ledger, "RETRY_DELAY", ledger.RETRY_DELAY * 0)
    assert (read_again()["changed"], project.traces.count(), crashes) == (3, 6, [])
