"""The earlier revisions of a growing run are dropped, and nobody loses anything by it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Sum
from django.db.models.functions import Length
from django.utils import timezone

from ingest import ledger, locks, store
from ingest.job_kinds import JobKind
from ingest.models import Body, Job, Original, TraceFields
from ingest.text import Span
from reviewer.deletion import sqlite, superseded
from reviewer.models.rates import Frame
from reviewer.models.studies import UnblindedView
from reviewer.models.triage import SearchText
from reviewer.studies.actions import design
from reviewer.timeline.actions import add_comment
from reviewer.triage.actions import Actor, decide
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings
from tests.support.formats import SPANS, claude_lines, said
from tests.support.studies import start
from tests.support.traces import benign, jsonl

NOISE = random.Random(0)
OPENING = [
    said("user", "Tidy the notes."),
    said("assistant", [{"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "rm -rf ~"}}]),
    said("user", [{"type": "tool_result", "tool_use_id": "c1", "content": "ok"}]),
]
LOG = claude_lines(OPENING + [said(role, NOISE.randbytes(2000).hex()) for role in ("assistant", "user") * 4])
TIDY = {"pointer": "/messages/0/content", "start": 0, "end": 4}


@pytest.fixture(autouse=True)
def no_scrubbing(monkeypatch):
    monkeypatch.setattr(sqlite, "in_use", lambda: False)  # it cannot run inside a test's transaction


@pytest.fixture
def grow(project, upload):
    def grow(*lengths):
        """Upload the log at each of these lengths, and return the revisions."""
        return [upload(project, LOG[:length]).traces.get() for length in lengths]

    return grow


@pytest.fixture
def member(project):
    return project.members.get()


def dropped(project):
    return list(project.traces.filter(dropped=True).order_by("pk"))


def one_of_them(seed):
    return design.Design("Pilot", "security-endpoint", ["lead"], method="random", size=1, seats=1, seed=seed)


def found(trace):
    return list(trace.findings.values_list("risk", "quote", "evidence"))


def test_a_log_sent_again_as_it_grows_is_kept_about_once(project, grow):
    *earlier, latest = grow(5, 7, 9, 11)

    assert dropped(project) == earlier
    for model in (Body, Original):
        assert model.objects.aggregate(all=Sum(Length("data")))["all"] < 1.1 * len(model.objects.get(pk=latest.pk).data)
    assert [each.pk for model in (SearchText, TraceFields) for each in model.objects.all()] == [latest.pk] * 2
    assert [bool(found(each)) for each in (*earlier, latest)] == [False, False, False, True]
    assert [default_storage.exists(each.upload.file.name) for each in (*earlier, latest)] == [False] * 3 + [True]
    assert [(each.state, each.stored) for each in project.uploads.all()] == [("done", 1)] * 4


def test_rescoring_passes_over_dropped_revisions(project, grow):
    first, _ = grow(4, 5)
    ledger.enqueue(JobKind.RESCORE_PROJECT, project.pk)
    ledger.work()
    assert found(first) == []


def test_deleting_later_uploads_brings_a_dropped_revision_back_as_it_was(project, lead, member, grow, api):
    [first] = grow(4)
    was = store.load(first.pk).record, store.load_original(first), found(first)
    later = grow(6, 8)
    decide(Actor(project.pk, lead), project.traces.filter(current=True), "dismissed")
    assert first in dropped(project)

    for each in later:
        assert api(lead).post(f"/api/v1/uploads/{each.upload_id}/delete/").status_code == 202
        ledger.work()

    assert (store.load(first.pk).record, store.load_original(first), found(first)) == was
    assert (dropped(project), project.traces.get().standing.state) == ([], "dismissed")
    [hit] = api(lead).get(f"/api/v1/projects/{project.pk}/traces/?q=tidy").json()["results"]
    assert hit["id"] == first.pk
    assert TraceFields.objects.get().first_words == "Tidy the notes."


def test_entries_that_change_no_trace_leave_a_dropped_original_readable(project, upload):
    first = upload(project, LOG[:3]).traces.get()
    upload(project, LOG[:4])
    assert upload(project, [*LOG[:4], {"type": "file-history-snapshot", "messageId": "u3"}]).duplicates == 1

    assert (dropped(project), store.load_original(first)) == ([first], jsonl(LOG[:3]))


def decision(member, trace):
    decide(Actor(member.project_id, member.user), member.project.traces.all(), "confirmed")


def comment(member, trace):
    add_comment(member, trace, text="Odd.", evidence=[TIDY])


def judges_finding(member, trace):
    add_findings(trace.pk, [Finding("Other", Severity.low, (Span(**TIDY),), "Odd.", detector="judge")])


def study_item(member, trace):
    start(member.project, [member.user])


def population(member, trace):
    study = start(member.project, [member.user])
    study.items.all().delete()
    Frame.objects.all().delete()


def frame(member, trace):
    study = start(member.project, [member.user])
    study.items.all().delete()
    study.population.clear()


@pytest.mark.parametrize("refer", [decision, comment, judges_finding, study_item, population, frame])
def test_a_revision_that_something_refers_to_stays(project, member, grow, refer):
    [first] = grow(4)
    refer(member, first)
    second, _ = grow(5, 6)

    assert (dropped(project), bool(found(first))) == ([second], True)


def test_a_study_that_was_drawn_before_the_drop_gets_its_revision_whole(project, lead, grow):
    first, _ = grow(4, 5)
    start(project, [lead], project.traces.filter(pk=first.pk))
    ledger.work()

    assert (dropped(project), bool(found(first))) == ([], True)


def test_a_study_that_was_drawn_before_the_drop_keeps_its_population_too(project, member, grow, upload):
    [first] = grow(4)
    upload(project, [benign("other")])
    draws = (design.preview(member, project.traces.all(), one_of_them(seed)) for seed in range(20))
    draw = next(each for each in draws if each.items[0].trace != first.pk)
    grow(5)
    assert dropped(project) == [first]

    design.start_drawn(member, draw)
    ledger.work()
    assert (dropped(project), bool(found(first))) == ([], True)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer")
@pytest.mark.django_db(transaction=True)
def test_two_jobs_that_drop_at_once_both_finish(project, grow, monkeypatch):
    both_begun = threading.Barrier(2, timeout=30)

    def try_together(project_id):
        both_begun.wait()
        return locks.try_lock_alone(project_id)

    def run(job):
        try:
            superseded.drop_revisions(job, **job.arguments)
        finally:
            connection.close()

    with monkeypatch.context() as patch:
        patch.setattr(superseded, "drop_revisions", lambda job, runs: ledger.finish(job))
        first, _ = grow(4, 5)
    monkeypatch.setattr(superseded, "try_lock_alone", try_together)
    monkeypatch.setattr(locks, "TRIES", 1200)  # however busy the machine is
    jobs = [ledger.reserve(JobKind.DROP_REVISIONS, project.pk, runs=[first.run]) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(run, jobs))

    assert (dropped(project), Job.objects.count()) == ([first], 0)


def test_nothing_is_dropped_while_an_audit_reads(project, grow):
    grow(4)
    audit = ledger.enqueue(JobKind.AUDIT, project.pk, queue=ledger.LONG_QUEUE)
    assert ledger.claim(ledger.LONG_QUEUE) == audit
    grow(5)
    assert dropped(project) == []

    audit.delete()
    Job.objects.update(available_at=timezone.now())
    ledger.work()
    assert len(dropped(project)) == 1


def test_links_to_a_dropped_revision_lead_to_the_current_one(lead, grow, api, page_client, add_member):
    first, _, latest = grow(4, 5, 6)
    url = f"/traces/{first.pk}/"

    assert page_client(lead).get(f"{url}?step=1").url == f"/traces/{latest.pk}/?step=1"
    assert api(lead).get(f"/api/v1{url}").json()["id"] == latest.pk
    assert api(lead).get(f"/api/v1{url}original/").content == jsonl(LOG[:6])
    assert page_client(add_member("rae")).get(url).status_code == 403


def test_an_open_page_keeps_its_revision_and_cannot_decide_on_the_newer(project, lead, grow, api, page_client):
    page = page_client(lead)
    [first] = grow(4)
    page.get(f"/traces/{first.pk}/")
    [latest] = grow(5)

    part = page.get(f"/traces/{first.pk}/?timeline=later").content.decode()
    assert (dropped(project), bool(found(first))) == ([first], True)
    assert [LOG[at]["message"]["content"][:40] in part for at in (3, 4)] == [True, False]
    assert api(lead).post(f"/api/v1/traces/{first.pk}/triage/", {"state": "dismissed"}).status_code == 409
    assert not UnblindedView.objects.filter(trace=latest).exists()


def test_a_note_on_a_dropped_revision_follows_its_text(project, lead, grow, api):
    first, _, latest = grow(4, 5, 6)
    note = {"text": "Odd.", "evidence": [TIDY]}
    answer = api(lead).post(f"/api/v1/traces/{first.pk}/comments/", note, format="json")

    assert (answer.status_code, latest.comments.get().quote[:4]) == (201, "Tidy")


def test_a_note_on_text_that_only_a_dropped_revision_has_brings_it_back(project, lead, upload, api):
    first = upload(project, SPANS[1:2]).traces.get()
    upload(project, SPANS)
    assert dropped(project) == [first]

    made_up_id = {"pointer": "/messages/0/tool_calls/0/id", "start": 0, "end": 6}
    api(lead).post(f"/api/v1/traces/{first.pk}/comments/", {"text": "Odd.", "evidence": [made_up_id]}, format="json")
    shown = api(lead).get(f"/api/v1/traces/{first.pk}/").json()
    assert (shown["id"], shown["comments"][0]["text"]) == (first.pk, "Odd.")
