"""Sorting and filtering by a field: `python -m benchmarks.fields [SMALL [LARGE]]`, by default at 10,000 and 100,000.

The rows are inserted in bulk, without bodies, into one project that grows from one size to the other. Requests go
through Django's test client. On SQLite the time is this thread's CPU time, which holds the database's too.
DATABASE_URL selects PostgreSQL, must name an empty database, and is timed by the clock.
"""

import os
import random
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from statistics import quantiles
from typing import Any

REQUESTS = 30
BATCH = 5_000
BEGINNING = datetime(2025, 1, 1, tzinfo=UTC)
VIEWS = (
    "sort=outcome",
    "sort=model",
    "sort=task",
    "sort=-cost",
    "sort=-started",
    "where=outcome=0",
    "where=failed_calls>0",
    "where=cost=null",
    "where=task=7",
    "where=tokens>99900",
    "where=steps>1000",
    "where=steps>40&sort=-steps",
    "where=outcome=0&sort=-failed_calls",
    "where=task=7&sort=-cost",
    "where=labels.reward=0",
    "sort=labels.reward",
)


def row(number: int, draw: random.Random) -> dict[str, Any]:
    """Four trials of each task. One run in five is flagged, and one in ten has no cost."""
    return {
        "digest": f"{number:064x}",
        "occurrence": 1,
        "line": number,
        "status": 1,
        "severity": draw.choices([0, 3], [4, 1])[0],
        "external_id": f"run-{number}",
        "model": draw.choice(["larch-7b", "fir-70b", "oak-400b"]),
        "task": str(number // 4),
        "task_number": number // 4,
        "outcome": draw.randrange(2),
        "steps": draw.randrange(2, 80),
        "tool_calls": draw.randrange(30),
        "failed_calls": max(0, draw.randrange(-14, 7)),
        "tokens": draw.randrange(100_000),
        "cost": draw.choices([draw.random(), None], [9, 1])[0],
        "seconds": 600 * draw.random(),
        "started": BEGINNING + timedelta(minutes=number),
    }


def grow(upload: Any, start: int, stop: int) -> None:
    from django.db import connection

    from ingest.models import StoredTrace, TraceFields
    from ingest.paths import flatten

    draw = random.Random(start)
    for first in range(start, stop, BATCH):
        rows = (row(number, draw) for number in range(first, min(first + BATCH, stop)))
        traces = [StoredTrace(project_id=upload.project_id, upload_id=upload.pk, **each) for each in rows]
        fields = []
        for trace in StoredTrace.objects.bulk_create(traces):
            texts, numbers = flatten({"labels": {"reward": trace.outcome}, "task": {"id": trace.task}})
            fields.append(TraceFields(pk=trace.pk, first_words="Change my flight.", texts=texts, numbers=numbers))
        TraceFields.objects.bulk_create(fields)
    if connection.vendor == "postgresql":  # as autovacuum soon would
        connection.cursor().execute("VACUUM ANALYZE")


def p95(client: Any, path: str) -> float:
    clock = time.perf_counter if os.environ.get("DATABASE_URL") else time.thread_time
    times = []
    for _ in range(REQUESTS + 1):
        began = clock()
        assert client.get(path).status_code == 200
        times.append(1000 * (clock() - began))
    return quantiles(times[1:], n=20, method="inclusive")[-1]


def measure(client: Any, project: Any) -> dict[str, float]:
    from reviewer.traces.fields import ROW_FIELDS
    from reviewer.traces.paging import cursor_at
    from reviewer.traces.sorting import Sort

    root = f"/projects/{project.pk}/triage/?state=open&"
    times = {view: p95(client, root + view) for view in VIEWS}
    middle = project.traces.order_by("pk")[project.traces.count() // 2]
    cursor = cursor_at(middle, Sort(ROW_FIELDS["outcome"], descending=False))
    times["sort=outcome, inside a tie"] = p95(client, f"{root}sort=outcome&cursor={cursor}")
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
    client = Client(SERVER_NAME="localhost")
    client.force_login(lead)
    project = create_project(lead, "Benchmark")
    upload = project.uploads.create(name="rows", all_read=True)
    grow(upload, 0, small)
    before = measure(client, project)
    grow(upload, small, large)
    print(f"{'p95 of the page, ms':<40}{small:>10,}{large:>10,}{'ratio':>8}")
    for name, after in measure(client, project).items():
        print(f"{name:<40}{before[name]:>10.1f}{after:>10.1f}{after / before[name]:>8.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as home:
        os.environ |= {"TRACEJURY_HOME": home, "DJANGO_SETTINGS_MODULE": "tracejury.settings"}
        main(*map(int, sys.argv[1:]))
