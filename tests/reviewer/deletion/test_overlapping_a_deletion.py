"""Exports, bundles, study starts and scoring that run while traces are deleted."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from ingest import ledger
from ingest.models import Job, Upload
from reviewer.deletion import jobs
from reviewer.deletion.actions import delete_trace, delete_upload
from reviewer.exports import bundle
from reviewer.studies import draw, log
from reviewer.studies.actions import design
from reviewer.studies.actions.design import close_study
from reviewer.web.errors import Conflict
from scoring import jobs as scoring
from scoring.results.verify import BadBundle, verify
from tests.support.studies import label_all, start
from tests.support.traces import benign

RUNS = [benign(f"run {n}", user=f"Open memo {n}.") for n in range(4)]


@pytest.fixture
def delete_one(project):
    return lambda: delete_trace(project.members.get(role="lead"), project.traces.latest("pk"))


@pytest.fixture
def study(project, upload, add_member):
    upload(project, RUNS)
    ann = add_member("ann")
    study = start(project, [ann], seats=1)
    label_all(study, ann)
    close_study(study)
    return study


def before(monkeypatch, owner, name, act):
    """Do something just before each call of a function."""
    function = getattr(owner, name)

    def after_acting(*args, **options):
        act()
        return function(*args, **options)

    monkeypatch.setattr(owner, name, after_acting)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("source", ["projects", "studies"])
def test_an_export_says_that_it_is_incomplete_and_breaks_off(study, lead, api, delete_one, source, suffix):
    pk = study.pk if source == "studies" else study.project_id
    response = api(lead).get(f"/api/v1/{source}/{pk}/export.{suffix}")
    delete_one()
    sent = []
    with pytest.raises(Conflict):
        sent.extend(response.streaming_content)
    assert b"THIS FILE IS INCOMPLETE" in sent[-1]


def test_nothing_is_exported_or_drawn_from_half_an_upload(study, project, lead, api, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 1)
    delete_upload(project.members.get(user=lead), project.uploads.get())
    for path in (
        f"projects/{project.pk}/export.jsonl",
        f"studies/{study.pk}/export.csv",
        f"studies/{study.pk}/bundle.zip",
    ):
        assert api(lead).get(f"/api/v1/{path}").status_code == 409
    with pytest.raises(Conflict, match="being deleted"):
        start(project, [lead], seats=1, name="Second")


def test_a_bundle_is_whole_or_refused(study, lead, api, delete_one, monkeypatch, tmp_path):
    url = f"/api/v1/studies/{study.pk}/bundle.zip"
    response = api(lead).get(url)
    delete_one()
    (tmp_path / "b.zip").write_bytes(response.getvalue())
    assert "holds the 4 traces" in " ".join(verify(tmp_path / "b.zip"))

    before(monkeypatch, bundle, "_write_corpus", delete_one)
    assert api(lead).get(url).status_code == 409


@pytest.mark.parametrize(("owner", "name"), [(draw, "load_many"), (design, "start_drawn")])
def test_a_study_that_starts_during_a_deletion_is_refused(
    project, lead, api, upload, delete_one, monkeypatch, owner, name
):
    upload(project, RUNS)
    before(monkeypatch, owner, name, delete_one)
    body = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["lead"], "seats": 1}
    answer = api(lead).post(f"/api/v1/projects/{project.pk}/studies/", body, format="json")
    assert (answer.status_code, project.studies.count()) == (409, 0)


def test_a_hash_published_before_a_deletion_is_found_in_the_chain(study, lead, api, delete_one, tmp_path):
    def verified(head):
        (tmp_path / "b.zip").write_bytes(api(lead).get(f"/api/v1/studies/{study.pk}/bundle.zip").getvalue())
        return "\n".join(verify(tmp_path / "b.zip", head))

    number, published = log.head(study)
    item = study.items.get(trace__external_id="run 3").pk
    delete_one()
    jobs.prune_designs(Job.objects.get())

    said = verified(published[:12].upper())
    assert f"is entry {number} of the log, and only deletions follow" in said
    assert (f"deleted, item {item}" in said, "design was rewritten" in said) == (True, True)
    with pytest.raises(BadBundle, match=r"(?s)more than deletions follow.*closed"):
        verified(study.log.get(number=number - 1).hash)
    with pytest.raises(BadBundle, match="no earlier entry"):
        verified("f" * 12)


@pytest.mark.django_db(transaction=True)
def test_deleting_an_upload_while_it_is_scored_does_not_deadlock(project, upload, monkeypatch):
    """Scoring has locked its traces and is about to count them on their upload, when the deletion begins."""
    accepted = upload(project, RUNS, work=False)
    ledger.run(ledger.claim())
    job, member = ledger.claim(), project.members.get()
    scoring_holds_traces = threading.Barrier(2)
    deleted = threading.Event()

    def let_the_deletion_run():
        scoring_holds_traces.wait()
        deleted.wait(1)  # long enough for it to reach the lock that it must wait for

    def delete():
        scoring_holds_traces.wait()
        delete_upload(member, accepted)
        deleted.set()

    def on_own_connection(work):
        try:
            work()
        finally:
            connection.close()

    before(monkeypatch, scoring, "_count", let_the_deletion_run)
    with ThreadPoolExecutor() as threads:
        list(threads.map(on_own_connection, [lambda: scoring.score_batch(job, **job.arguments), delete]))
    assert (Upload.objects.count(), project.traces.count()) == (0, 0)
