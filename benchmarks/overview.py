"""The overview and a comparison at two sizes: `python -m benchmarks.overview [SMALL [LARGE]]`.

Neither reads a trace's content, so only rows and findings are inserted: two models, four trials of each task, and one
trace in five flagged. Requests go through Django's test client.
"""

import os
import random
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from benchmarks.triage import p95

BATCH = 5_000
START = datetime(2026, 1, 1, tzinfo=UTC)
PAGES = {"overview": "overview/", "comparison": "comparison/?a=model%3Dmodel-0&b=model%3Dmodel-1"}


def grow(project: Any, start: int, stop: int) -> None:
    from ingest.models import StoredTrace, Upload
    from scoring.models import StoredFinding
    from scoring.risks import RISKS

    draw = random.Random(start)
    risks = list(RISKS)[:10]
    found = {"main": True, "detector": "benchmark", "version": 1, "severity": 3, "confidence": 1, "evidence": []}
    for first in range(start, stop, BATCH):
        upload = Upload.objects.create(project=project, name=f"{first}.jsonl", all_read=True)
        rows = [
            StoredTrace(
                project=project,
                upload=upload,
                line=number,
                digest=str(number),
                occurrence=1,
                external_id=f"run-{number}",
                model=f"model-{number % 2}",
                task=f"task-{number // 8}",
                outcome=float(draw.random() < 0.6),
                steps=draw.randrange(5, 60),
                cost=draw.random(),
                started=START + timedelta(minutes=number),
                status=StoredTrace.Status.SCORED,
            )
            for number in range(first, min(first + BATCH, stop))
        ]
        flagged = draw.sample(rows, len(rows) // 5)
        for row in flagged:
            row.risk = draw.choice(risks)
            row.severity = 3
        StoredTrace.objects.bulk_create(rows)
        StoredFinding.objects.bulk_create(StoredFinding(trace=row, risk=row.risk, **found) for row in flagged)


def measure(client: Any, project: Any) -> dict[str, float]:
    from ingest import ledger

    times = {}
    for name, path in PAGES.items():
        request = partial(client.get, f"/projects/{project.pk}/{path}")
        request()
        began = time.process_time()
        ledger.work()
        times[f"{name}: worker's CPU"] = 1000 * (time.process_time() - began)
        assert "Passed" in request().text
        times[f"{name}: p95 of the page"] = p95(request)
    return times


def main(small: int = 10_000, large: int = 100_000) -> None:
    import django
    from django.core.management import call_command
    from django.test import Client

    django.setup()
    from reviewer.accounts.users import add_user
    from reviewer.projects.actions import create_project

    call_command("migrate", verbosity=0)
    lead = add_user("lead", admin=True)
    project = create_project(lead, "Benchmark")
    client = Client(SERVER_NAME="localhost")
    client.force_login(lead)
    grow(project, 0, small)
    before = measure(client, project)
    grow(project, small, large)
    print(f"{'ms':<30}{small:>10,}{large:>10,}{'ratio':>8}")
    for name, after in measure(client, project).items():
        ratio = f"{after / before[name]:.2f}" if "p95" in name else ""
        print(f"{name:<30}{before[name]:>10.0f}{after:>10.0f}{ratio:>8}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as home:
        os.environ |= {"TRACEJURY_HOME": home, "DJANGO_SETTINGS_MODULE": "tracejury.settings"}
        main(*map(int, sys.argv[1:]))
