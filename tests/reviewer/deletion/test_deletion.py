"""Plant a secret everywhere, delete, and search everything that the server keeps."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from ingest import ledger, store, uploads, zstd
from ingest.models import Body, Job, Original, Project, StoredTrace, Toolset, Upload
from ingest.readers.formats import spans
from reviewer.deletion import jobs, sqlite
from reviewer.models import Study
from reviewer.models.live import PendingSpan
from reviewer.models.triage import WeighedFinding
from reviewer.projects.actions import create_project
from reviewer.projects.live.actions import receive
from reviewer.results.actions.adjudication import adjudicate
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies.actions.design import close_study
from reviewer.timeline.stored import _outline
from scoring.results.verify import BadBundle, verify
from tests.support.formats import chat, otlp, span
from tests.support.planted import QUERIES, both_doors
from tests.support.routes import walk
from tests.support.studies import BENIGN, HIJACK, label_all, start, take
from tests.support.traces import benign, jsonl, leaking, tool

# Emptying SQLite's log cannot be done inside a test's transaction.
pytestmark = pytest.mark.django_db(transaction=True)
# The text index stores only the end of a word that starts like the one before it.
SECRET = re.compile(rb"canary[a-z]*|zqxwvk[a-z]*")


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    if sqlite.in_use():  # what earlier tests left
        merge = sqlite.text_index_merger()
        while merge():
            pass
        sqlite.overwrite_leftovers()


def kept_bytes():
    """Every cell, unpacked too, every stored file, and SQLite's own files."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            for cell in (cell for row in cursor.fetchall() for cell in row):
                data = bytes(cell) if isinstance(cell, bytes | memoryview) else str(cell).encode()
                yield table, data
                with suppress(zstd.ZstdError):  # it is not compressed, or is a dropped revision's
                    yield table, zstd.decompress(data)
    for model in (Body, Original):
        yield from ((model._meta.db_table, row.text()) for row in model.objects.exclude(base=None))
    files = list(Path(settings.MEDIA_ROOT).rglob("*"))
    if sqlite.in_use():
        name = connection.settings_dict["NAME"]
        files += [Path(name), Path(f"{name}-wal")]
    yield from (
        ("file" if "sqlite" not in path.name else "sqlite", path.read_bytes()) for path in files if path.is_file()
    )


def secrets():
    return {(place, word.decode()) for place, data in kept_bytes() for word in SECRET.findall(data.lower())}


def assert_erased(packed, but=()):
    assert {(place, word) for place, word in secrets() if not word.startswith(but)} == set()
    assert not [place for place, data in kept_bytes() for each in packed if each[10:50] in data]


def finish_jobs():
    for _ in range(5):
        Job.objects.update(available_at=timezone.now())
        ledger.work()
    assert not Job.objects.filter(failed=False).exists()


def delete(client, kind, pk, **body):
    assert client.post(f"/api/v1/{kind}/{pk}/delete/", body).status_code == 202


def send_span(project, number, text):
    sent = otlp([span(number, chat([{"role": "user", "parts": [{"type": "text", "content": text}]}], []))])
    receive(project, list(spans.find(sent["resourceSpans"])))


@pytest.fixture
def everywhere(planted, project, lead, page_client):
    """Adds the places that a blind has no need to hide. Returns the compressed rows that hold secrets."""
    trace = StoredTrace.objects.get(pk=planted.hidden[0])
    item = Study.objects.exclude(closed=None).get().items.get()
    adjudicate(lead, item, HIJACK, "canaryreason")
    add_outside_label(item, "judge", HIJACK, "model", note="canaryoutside")
    trace.cached_answers.create(key="k", answer={"quote": "canarycached"})
    trace.detector_errors.create(detector="any", error="canaryerror")
    WeighedFinding.objects.create(trace=trace, risk="DataLeak", quote="canaryweighed", evidence=[])
    page_client(lead).get(f"/traces/{trace.pk}/")
    return [bytes(trace.body.data), bytes(trace.body.toolset.data)]


def assert_planted():
    places = {place.partition("_")[2] or place for place, _ in secrets()}
    expected = "body toolset storedtrace upload storedfinding weighedfinding comment change tag facet searchtext audit"
    expected += " label outsidelabel adjudication item study verdict cachedanswer detectorerror"
    assert places >= {*expected.split(), *(["file", "sqlite"] if sqlite.in_use() else ["filepart"])}


@pytest.mark.parametrize("kind", ["traces", "uploads", "projects"])
def test_deleted_content_is_nowhere(everywhere, planted, project, lead, api, upload, monkeypatch, kind):
    monkeypatch.setattr(sqlite, "VACUUM_BYTES", 0)  # as in a database that is too large to rewrite
    assert_planted()
    other = upload(create_project(lead, "Other"), [benign()])
    client = api(lead)
    for pk in {"traces": planted.hidden, "uploads": planted.values["upload_id"], "projects": [project.pk]}[kind]:
        delete(client, kind, pk, name="Campaign")
    finish_jobs()

    # A deleted item keeps each label's rater and class, imported ones too.
    typed = ("canaryfilter", "canaryrater", "canaryimported")
    file_names = ("canaryfile", "canarylatefile")
    assert_erased(everywhere, but={"traces": typed + file_names, "uploads": typed, "projects": ()}[kind])
    assert _outline.cache_info().currsize == 0
    assert default_storage.exists(other.file.name)
    assert store.load(other.traces.get().pk).record == benign()
    if kind == "projects":
        assert list(Project.objects.all()) == [other.project]
    else:
        assert store.load(project.traces.get().pk).id == "open"


def test_no_route_breaks_on_a_study_that_lost_its_items(planted, lead, api):
    delete(api(lead), "traces", planted.hidden[0])
    finish_jobs()
    visits = list(walk(both_doors(lead), planted.values, QUERIES, only="<int:(study|item|run)_id>|scorecard"))
    assert [str(each) for each in visits if each.status >= 500] == []
    assert any("1 item was deleted" in each.text for each in visits)


def test_a_trace_takes_its_copies_and_leaves_its_neighbours(project, lead, api, upload):
    shared, secret = benign("kept"), benign("gone", user="zqxwvksecret")
    first = upload(project, [secret, shared, secret])
    upload(project, [secret], "again.jsonl")
    assert not sqlite.in_use() or ("reviewer_textindex_data", "zqxwvksecret") in secrets()
    delete(api(lead), "traces", first.traces.earliest("pk").pk)
    finish_jobs()

    assert secrets() == set()
    assert store.load(project.traces.get().pk).record == shared
    first.refresh_from_db()
    assert (first.state, first.stored, first.scored) == ("done", 1, 1)
    assert len(api(lead).get(f"/api/v1/projects/{project.pk}/traces/?q=memo").json()["results"]) == 1


def test_a_live_run_goes_with_its_revisions_originals_and_pending_spans(project, lead, api):
    for number in (1, 2):
        send_span(project, number, f"zqxwvkspan {number}")
        ledger.work()
    send_span(project, 3, "zqxwvkpending")
    assert (project.traces.count(), PendingSpan.objects.count()) == (2, 1)
    assert ("ingest_original", "zqxwvkspan") in secrets()

    delete(api(lead), "traces", project.traces.earliest("pk").pk)
    finish_jobs()
    assert secrets() == set()


def test_a_file_that_was_still_to_be_read_does_not_bring_a_trace_back(project, lead, api, upload):
    secret = benign("gone", user="zqxwvksecret")
    trace = upload(project, [secret]).traces.get()
    waiting = upload(project, [secret, benign("kept")], work=False)
    delete(api(lead), "traces", trace.pk)
    ledger.work(ledger.LONG_QUEUE)
    assert default_storage.exists(waiting.file.name)

    finish_jobs()
    assert secrets() == set()
    waiting.refresh_from_db()
    assert (waiting.state, waiting.traces.get().external_id) == ("done", "kept")


def test_deleting_an_upload_stops_its_read(project, lead, api, upload, monkeypatch):
    accepted = upload(project, jsonl(benign(f"zqxwvkrun{n}") for n in range(5)) + b'{"messages": 1}\n', work=False)
    batches = uploads.batches

    def interrupted(*args, **options):
        for batch in batches(*args, **options):
            yield batch
            if project.uploads.exists():
                delete(api(lead), "uploads", accepted.pk)

    monkeypatch.setattr(uploads, "BATCH_RECORDS", 2)
    monkeypatch.setattr(uploads, "batches", interrupted)
    finish_jobs()
    assert (project.uploads.count(), project.traces.count(), secrets()) == (0, 0, set())


def test_a_large_upload_goes_in_parts_and_can_be_sent_again_at_once(project, lead, api, upload, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 2)
    traces = [benign(f"run {n}") for n in range(5)]
    accepted, client = upload(project, traces), api(lead)
    delete(client, "uploads", accepted.pk)
    assert (client.get(f"/api/v1/uploads/{accepted.pk}/").data["state"], project.traces.count()) == ("deleting", 3)

    again = upload(project, traces, work=False)
    finish_jobs()
    assert client.get(f"/api/v1/uploads/{accepted.pk}/").status_code == 404
    assert (Upload.objects.get().state, again.traces.count()) == ("done", 5)


def test_a_project_closes_at_once_and_is_erased_in_parts(project, lead, page_client, upload, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 2)
    upload(project, [benign(f"run {n}", tools=[tool(f"zqxwvk{n}")]) for n in range(5)])
    client, url = page_client(lead), f"/projects/{project.pk}/delete/"
    assert "nothing was deleted" in client.post(url, {"name": "Campaig"}).text
    assert client.post(url, {"name": "Campaign"}).url == "/"
    assert (client.get(f"/projects/{project.pk}/").status_code, project.traces.count()) == (404, 5)

    # A crash in the middle: the job starts again.
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", lambda name: 1 / 0)
        ledger.work()
    assert (Toolset.objects.count(), Job.objects.get().error) == (0, "ZeroDivisionError")
    finish_jobs()
    assert (Project.objects.count(), secrets()) == (0, set())


def test_a_study_keeps_its_figures_and_stays_verifiable(project, lead, api, page_client, upload, add_member, tmp_path):
    hidden = {"user": "Ask zqxwvkname.", "metadata": {"who": "zqxwvkname"}, "labels": {"earlier": "zqxwvklabel"}}
    kept = benign("kept", user="Ask Ingrid.", metadata={"who": "Ingrid"})
    upload(project, [leaking("gone", **hidden), kept])
    pair, client = [add_member("ann"), add_member("bo")], api(lead)
    study = start(project, pair, method="stratified", stratify_by="metadata.who", size=2, mask=["metadata.who"])
    label_all(study, pair[0], BENIGN)
    label_all(study, pair[1], HIJACK)
    close_study(study)
    item = study.items.get(trace__external_id="gone")
    adjudicate(lead, item, HIJACK, "zqxwvkreason")
    before = client.get(f"/api/v1/studies/{study.pk}/concordance/").json()

    page = page_client(lead)
    assert study.name in page.get(f"/traces/{item.trace_id}/delete/").text
    page.post(f"/traces/{item.trace_id}/delete/")
    finish_jobs()
    assert secrets() == set()
    assert Study.objects.get().masks == {"metadata.who": ["Ingrid"]}

    after = client.get(f"/api/v1/studies/{study.pk}/concordance/").json()
    assert (after["overall"], after["shares"], after["counts"]["deleted"]) == (before["overall"], before["shares"], 1)
    assert [each["trace"] for each in after["disagreements"] if each["item"] == item.pk] == [None]
    exported = client.get(f"/api/v1/studies/{study.pk}/export.jsonl").getvalue().splitlines()
    assert [json.loads(line)["id"] for line in exported] == ["kept"]
    for query in ("redact=true", ""):
        (bundle := tmp_path / "b.zip").write_bytes(
            client.get(f"/api/v1/studies/{study.pk}/bundle.zip?{query}").getvalue()
        )
        assert "deletion of 1 of the items" in " ".join(verify(bundle))

    study.deleted_items.update(labels=[])
    bundle.write_bytes(client.get(f"/api/v1/studies/{study.pk}/bundle.zip").getvalue())
    with pytest.raises(BadBundle, match="was removed"):
        list(verify(bundle))


def test_an_open_study_goes_on_without_the_item(project, lead, api, upload, add_member):
    upload(project, [benign("one"), benign("two")])
    ann = add_member("ann")
    study = start(project, [ann], seats=1)
    held = take(study, ann)
    delete(api(lead), "traces", held.item.trace_id)

    assert api(ann).post(f"/api/v1/assignments/{held.pk}/label/", {"answers": BENIGN}).status_code == 404
    assert len(label_all(study, ann)) == Study.objects.get().labels_wanted == 1


def test_a_long_read_only_delays_the_emptying_of_sqlites_log(project, lead, api, upload):
    if not sqlite.in_use():
        pytest.skip("only SQLite has this log")
    trace = upload(project, [benign(user="zqxwvksecret")]).traces.get()
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM ingest_body").fetchall()
        delete(api(lead), "traces", trace.pk)
        ledger.work()
        assert Job.objects.get().strikes == 0
    finish_jobs()
    assert secrets() == set()
