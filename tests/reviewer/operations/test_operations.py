import json
import logging
import subprocess
import sys

import pytest
from django.core.files.base import ContentFile

from ingest import ledger
from ingest.models import Job
from reviewer.operations import storage
from reviewer.operations.status import check_in
from tests.support.command import environment
from tracejury.logs import JsonLines


def test_an_admin_sees_a_failed_job_and_retries_it(lead, project, page_client):
    job = ledger.enqueue("any.handler", project.pk)
    Job.objects.update(failed=True, strikes=ledger.MAX_STRIKES, error="KeyError")
    page = page_client(lead)
    assert all(text in page.get("/server/").text for text in ("No worker", "any.handler", "KeyError"))

    check_in("box:1", {"default": 2})
    page.post(f"/server/jobs/{job.pk}/retry/")

    assert "No worker" not in page.get("/server/").text
    assert ledger.claim() == job


def test_metrics_count_jobs_by_state(lead, project, api):
    for _ in range(3):
        ledger.enqueue("any.handler", project.pk)
    ledger.claim()
    metrics = api(lead).get("/api/v1/metrics/").text
    assert 'tracejury_jobs{queue="default",state="waiting"} 2.0' in metrics
    assert 'tracejury_jobs{queue="default",state="running"} 1.0' in metrics


def test_a_logged_error_keeps_its_place_and_drops_its_message():
    try:
        int("text of a trace")
    except ValueError as error:
        record = logging.LogRecord("library", logging.ERROR, "", 0, "raised %r", (error,), sys.exc_info())
    line = JsonLines().format(record)
    assert "text of a trace" not in line
    assert json.loads(line)["error"] == "ValueError"
    assert "test_operations.py" in json.loads(line)["stack"][0]


@pytest.mark.parametrize("content", [b"", b"0123456789"])
def test_the_database_keeps_a_file_in_parts(db, monkeypatch, content):
    monkeypatch.setattr(storage, "PART_BYTES", 4)
    files = storage.DatabaseStorage()
    name = files.save("uploads/1/a", ContentFile(content))
    with files.open(name) as file:
        assert (file.read(), files.size(name)) == (content, len(content))
    files.delete(name)
    with pytest.raises(FileNotFoundError):
        files.open(name)


def test_djangos_deployment_checks_are_clean_behind_tls(tmp_path):
    env = environment(tmp_path) | {"TRACEJURY_PUBLIC_URL": "https://traces.example.com"}
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings", "tracejury.settings"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
