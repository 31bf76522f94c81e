import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.store import load
from reviewer.deletion.actions import delete_upload
from tests.support.studies import start
from tests.support.traces import jsonl, trace


@pytest.fixture
def post(api, lead, project):
    def post(route, **fields):
        files = {name: SimpleUploadedFile(name, value) for name, value in fields.items() if isinstance(value, bytes)}
        return api(lead).post(f"/api/v1/projects/{project.pk}/{route}", fields | files, format="multipart")

    return post


def runs(*names, model=None):
    return [trace(id=name, user=f"{name} by {model}", model=model) for name in names]


def current(project):
    ledger.work()
    return set(project.traces.filter(current=True).values_list("external_id", "model", "outcome"))


def test_an_uploads_model_is_for_traces_that_name_none(post, project):
    for model in ("m1", "m2", "m2"):
        post("uploads/", file=jsonl(runs("a") + runs("b", model="own")), model=model)
    assert current(project) == {("a", "m1", None), ("a", "m2", None), ("b", "own", None)}
    assert project.traces.count() == 3


def test_an_uploads_table_gives_outcomes_and_its_other_rows_are_reported_by_line(post, project):
    file = jsonl(runs("a") + runs("twin", model="m1") + runs("twin", model="m2"))
    post("uploads/", file=file, labels=b"id,resolved\na,True\ntwin,False\nlost,True")
    assert current(project) == {("a", "", 1), ("twin", "m1", None), ("twin", "m2", None)}
    assert [str(each)[:40] for each in project.uploads.get().rejections.all()] == [
        "labels (scores), line 3: Several traces ",
        "labels (scores), line 4: No trace has th",
    ]


def test_an_unreadable_table_refuses_its_upload(post, project):
    refusal = post("uploads/", file=jsonl(runs("a")), labels=b"run,resolved\na,True")
    assert (refusal.status_code, "trace ids" in refusal.data["detail"], project.uploads.count()) == (400, True, 0)


def test_an_upload_that_waits_with_a_table_can_be_deleted(post, project, lead):
    post("uploads/", file=jsonl(runs("a")), model="m", labels=b"id,resolved\na,True")
    delete_upload(project.members.get(user=lead), project.uploads.get())
    assert not project.jobs.filter(handler=JobKind.READ_UPLOAD).exists()


def test_scores_make_revisions_of_stored_traces_once_and_a_preview_makes_none(post, project, upload):
    upload(project, runs("a", "b", model="m1") + runs("a", model="m2"))
    table = b"id,model,reward,note\na,m2,0.5,late\nb,m2,1,"
    preview = post("scores/", file=table, preview=True).data
    assert (len(preview["matched"]), preview["without_row"], preview["columns"]) == (1, 2, ["reward", "note"])
    assert [(row["line"], row["names"]) for row in preview["unmatched"]] == [(3, {"id": "b", "model": "m2"})]
    assert not project.jobs.exists()

    assert [post("scores/", file=table).status_code for _ in range(2)] == [202, 202]
    assert current(project) == {("a", "m1", None), ("b", "m1", None), ("a", "m2", 0.5)}
    revision = project.traces.exclude(replaces=None).get()
    assert load(revision.pk).record["labels"] == {"reward": 0.5, "note": "late"}
    assert "labels" not in load(revision.replaces_id).record


def test_a_joined_trace_keeps_its_decision_and_its_upload_stays_done(post, project, upload, api, lead):
    file = upload(project, runs("a"))
    api(lead).post(f"/api/v1/traces/{file.traces.get().pk}/triage/", {"state": "escalated"})
    post("scores/", file=b"id,reward\na,1")
    assert current(project) == {("a", "", 1)}
    [row] = api(lead).get(f"/api/v1/projects/{project.pk}/traces/").json()["results"]
    file.refresh_from_db()
    assert (row["state"], file.state) == ("escalated", "done")


def test_a_filter_says_which_traces_a_table_with_repeated_ids_is_about(post, project, upload):
    upload(project, runs("a", model="m1") + runs("a", model="m2"))
    assert post("scores/", file=b"id,reward\na,1").data["matched"] == []
    post("scores/?model=m2", file=b"id,reward\na,1")
    assert current(project) == {("a", "m1", None), ("a", "m2", 1)}


def test_a_blinded_lead_cannot_probe_a_hidden_trace_or_give_its_scores_to_another(post, project, upload, lead):
    hidden = upload(project, runs("secret", "twin", model="m1"))
    start(project, [lead], hidden.traces.all(), seats=1)
    upload(project, runs("twin", model="m2"))
    found = post("scores/", file=b"id,reward\nsecret,1\nsecret,0\nabsent,1\ntwin,1").data
    *unknown, twin = [row["cause"] for row in found["unmatched"]]
    assert (found["matched"], found["without_row"], set(unknown)) == ([], 1, {"No trace has this id."})
    assert twin.startswith("Several")
