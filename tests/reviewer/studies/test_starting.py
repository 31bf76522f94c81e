"""A study that takes several steps to store."""

from functools import partial

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from reviewer.deletion import sqlite
from reviewer.deletion.actions import delete_trace
from reviewer.exports.bundle import bundle
from reviewer.models import Assignment, Item, Study
from reviewer.models.results import OutsideLabel
from reviewer.models.studies import StudyPart
from reviewer.results.actions import imports
from reviewer.studies import jobs, parts
from reviewer.studies.actions.design import close_study
from scoring.corpus.options import Options
from scoring.results.verify import verify
from tests.support.studies import start
from tests.support.traces import trace

TRACES = 7
DESIGN = {"name": "Large", "codebook": "security-endpoint", "reviewers": ["ana"], "seats": 2}


class Killed(BaseException):
    """Nothing catches it, so the job is left as a dead process leaves it."""


def die():
    raise Killed


@pytest.fixture(autouse=True)
def ana(project, upload, add_member, monkeypatch):
    monkeypatch.setattr(parts, "STEP_ROWS", 6)  # two items with their seats
    monkeypatch.setattr(jobs, "ERASED_ROWS", 3)
    upload(project, [trace(user=f"Task {number}", id=number) for number in range(TRACES)])
    return add_member("ana")


@pytest.fixture
def post(project, lead, api):
    def post(query=""):
        return api(lead).post(f"/api/v1/projects/{project.pk}/studies/{query}", DESIGN, format="json")

    return post


def killed_after_one_part(monkeypatch, action):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("ingest.steps.let_others_write", die)
        action()
    Job.objects.update(available_at=timezone.now())
    return Study.in_any_state.get()


@pytest.fixture
def half_built(post, monkeypatch):
    assert post("?wait=false").status_code == 202
    return killed_after_one_part(monkeypatch, ledger.work)


def test_a_program_that_does_not_ask_otherwise_gets_a_study_that_is_ready(post, api, ana):
    answer = post()
    study = answer.json()
    assert (answer.status_code, study["items"], study["starting"]) == (201, TRACES, None)
    assert [each["username"] for each in study["reviewers"]] == ["ana"]
    assert api(ana).post(f"/api/v1/studies/{study['id']}/next/").status_code == 200
    assert not Job.objects.exists()


def test_a_small_study_starts_at_once_even_for_one_who_would_not_wait(post, monkeypatch):
    monkeypatch.setattr(parts, "STEP_ROWS", 100)
    assert post("?wait=false").status_code == 201


def test_nobody_can_use_a_half_built_study(half_built, project, lead, ana, api):
    url = f"/api/v1/studies/{half_built.pk}"
    assert api(lead).get(f"{url}/").json()["starting"] == {"ready": 2, "total": TRACES, "error": ""}
    assert api(ana).post(f"{url}/next/").status_code == 409
    assert api(ana).get(f"/api/v1/projects/{project.pk}/studies/").json() == []
    assert api(lead).post(f"{url}/close/").status_code == 409
    assert api(lead).post(f"{url}/reviewers/", {"username": "ana"}).status_code == 409
    assert api(lead).get(f"{url}/export.jsonl").status_code == 409


def test_a_start_outlives_its_worker_and_takes_no_later_trace(half_built, project, upload, tmp_path):
    drawn = list(project.traces.order_by("pk").values_list("pk", flat=True))
    upload(project, [trace(user="A latecomer")])
    study = project.studies.get()
    assert list(study.items.order_by("pk").values_list("trace", flat=True)) == drawn
    assert (study.assignments.count(), study.population.count(), StudyPart.objects.count()) == (2 * TRACES, TRACES, 0)
    close_study(study)
    (tmp_path / "bundle.zip").write_bytes(b"".join(bundle(project.members.get(role="lead"), study, Options())))
    assert f"{TRACES} items are those locked at the start" in " ".join(verify(tmp_path / "bundle.zip"))


def test_a_worker_finishes_what_a_killed_request_began(post, project, monkeypatch):
    killed_after_one_part(monkeypatch, post)
    ledger.work()
    assert project.studies.get().items.count() == TRACES


def test_the_page_shows_progress_and_then_the_study(half_built, project, lead, page_client):
    client = page_client(lead)
    assert "starting" in client.get(f"/projects/{project.pk}/studies/").text
    page = partial(client.get, f"/studies/{half_built.pk}/")
    poll = partial(page, headers={"HX-Request": "true", "HX-Trigger": "starting"})
    for answer in (page(), poll()):
        assert f'value="2" max="{TRACES}"' in " ".join(answer.text.split())
    ledger.work()
    assert poll()["HX-Refresh"] == "true"
    assert "Close study" in page().text


def test_a_double_click_starts_one_study(project, lead, ana, page_client):
    client = page_client(lead)
    form = DESIGN | {"seats": 1, "unit": "trace", "method": "all", "seed": 1, "submission": "a" * 32}
    first, second = (client.post(f"/projects/{project.pk}/studies/new/", form) for _ in range(2))
    study = Study.in_any_state.get()
    assert first["Location"] == second["Location"] == f"/studies/{study.pk}/"
    assert not study.started


@pytest.mark.parametrize("which", ["earliest", "latest"])
def test_a_study_that_loses_an_item_before_it_starts_says_so(half_built, project, lead, api, page_client, which):
    delete_trace(project.members.get(user=lead), getattr(project.traces, which)("pk"))
    Job.objects.filter(handler=JobKind.CLEAN_UP).delete()  # it cannot run inside a test's transaction
    ledger.work()
    assert "deleted meanwhile" in api(lead).get(f"/api/v1/studies/{half_built.pk}/").json()["starting"]["error"]
    assert "deleted meanwhile" in page_client(lead).get(f"/studies/{half_built.pk}/").text
    assert not any(rows.objects.exists() for rows in (Study, Item, StudyPart, Job))


def test_a_start_that_keeps_crashing_says_so(half_built, lead, api):
    Job.objects.update(strikes=ledger.MAX_STRIKES)
    ledger.work()
    assert api(lead).get(f"/api/v1/studies/{half_built.pk}/").json()["starting"]["error"] == jobs.CRASHED


def test_a_start_that_keeps_crashing_holds_nothing_of_a_deleted_trace(half_built, project, lead, api, monkeypatch):
    monkeypatch.setattr(sqlite, "in_use", lambda: False)  # it cannot run inside a test's transaction
    Job.objects.update(strikes=ledger.MAX_STRIKES)
    ledger.work()
    delete_trace(project.members.get(user=lead), project.traces.latest("pk"))
    ledger.work()

    half_built.refresh_from_db()
    assert (StudyPart.objects.count(), half_built.design["strata"], Job.objects.count()) == (0, [], 0)
    assert api(lead).get(f"/api/v1/studies/{half_built.pk}/").json()["starting"]["error"] == jobs.CRASHED


def test_a_study_can_be_deleted_while_it_starts(half_built, lead, api):
    assert api(lead).post(f"/api/v1/studies/{half_built.pk}/delete/").status_code == 204
    ledger.work()
    assert (Study.in_any_state.count(), Item.objects.count(), Job.objects.count()) == (0, 0, 0)


def test_a_large_study_is_gone_at_once_and_erased_by_a_worker(project, lead, ana, api):
    study = start(project, [ana])
    url = f"/api/v1/studies/{study.pk}"
    assert api(lead).post(f"{url}/delete/").status_code == 204
    assert Assignment.objects.exists()
    assert (api(lead).get(f"{url}/").status_code, api(ana).post(f"{url}/next/").status_code) == (404, 404)
    ledger.work()
    assert (Study.in_any_state.count(), Assignment.objects.count(), project.traces.count()) == (0, 0, TRACES)


def test_a_large_import_that_is_cut_short_is_completed_by_importing_again(project, ana, monkeypatch):
    def import_all():
        rows = "".join(f"{number},BENIGN\n" for number in range(TRACES))
        return imports.import_labels(study, ContentFile(f"id,label\n{rows}".encode(), name="old.csv"))

    study = start(project, [ana])
    monkeypatch.setattr(imports, "STEP_LABELS", 2)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(imports, "let_others_write", die)
        import_all()
    assert import_all().new_count == TRACES - 2
    labelled = OutsideLabel.objects.values_list("item", flat=True)
    assert sorted(labelled) == sorted(study.items.values_list("pk", flat=True))
    assert study.log.filter(kind="label").count() == TRACES
