"""Next item plus submit, at two sizes: `python -m benchmarks.labelling [SMALL [LARGE]]`, by default 5,000 and 50,000.

Each study is timed when it is new, and again when the reviewer has done nine items in ten and their partner none, so
that most free seats are ones they cannot take. Requests go through Django's test client, so the times leave out the
network. DATABASE_URL selects PostgreSQL, and must name an empty database.
"""

import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from statistics import median, quantiles
from typing import Any

ROUNDS = 40
UPLOAD = 5_000


def stored_project(size: int) -> Any:
    """A project of distinct copies of the demo's traces, stored but neither scored nor indexed."""
    from django.core.files.base import ContentFile

    from ingest import ledger
    from reviewer.accounts.users import first_admin
    from reviewer.projects.actions import create_project, upload_file
    from tracejury.demo.traces import demo_traces

    project = create_project(first_admin(), f"{size} traces")
    lines = (
        json.dumps(trace | {"id": f"run-{number}", "request": {"sha256": f"{number:064}"}}).encode() + b"\n"
        for number, trace in zip(range(size), cycle(demo_traces()))
    )
    while content := b"".join(islice(lines, UPLOAD)):
        upload_file(project, ContentFile(content, name="runs.jsonl"))
        read = ledger.claim(ledger.LONG_QUEUE) or ledger.claim()
        assert read
        ledger.run(read)
        project.jobs.all().delete()
    return project


def by_api(client: Any, study: Any) -> None:
    offer = client.post(f"/api/v1/studies/{study.pk}/next/").json()
    label = {"answers": dict.fromkeys(study.codebook.parsed.asked, True)}
    assert client.post(f"/api/v1/assignments/{offer['id']}/label/", label, "application/json").status_code == 201


def by_page(client: Any, study: Any) -> Callable[[], None]:
    """A submit, and the next item's page."""
    url = client.post(f"/studies/{study.pk}/next/").url

    def submit() -> None:
        nonlocal url
        url = client.post(url, {f"answer-{name}": "0" for name in study.codebook.parsed.asked}).url
        assert client.get(url).status_code == 200

    return submit


def timed(action: Callable[[], None]) -> tuple[float, float, float]:
    """The median, the 95th percentile and the mean CPU time, in ms."""
    action()
    times, cpu = [], time.process_time()
    for _ in range(ROUNDS):
        began = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - began))
    return median(times), quantiles(times, n=20)[-1], 1000 * (time.process_time() - cpu) / ROUNDS


def measure(size: int) -> dict[str, tuple[float, float, float]]:
    from django.db import connection
    from django.test import Client
    from django.utils import timezone

    from reviewer.accounts.tokens import issue_token
    from reviewer.accounts.users import add_user
    from reviewer.projects.actions import set_role
    from reviewer.studies.actions.design import Design, start_study

    project = stored_project(size)
    lead, pool = project.members.get(), [add_user(f"{name}-{size}") for name in ("first", "second")]
    for user in pool:
        set_role(project, user.username, "reviewer")
    design = Design("Benchmark", "security-endpoint", [user.username for user in pool], mask=["model"])
    began = time.process_time()
    study = start_study(lead, project.traces.all(), design)
    each, peak = (time.process_time() - began) / size, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"Starting {size:,} items took {1000 * each:.2f} ms of CPU each. The process has peaked at {peak} MiB.")

    client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Token {issue_token(pool[0], 'benchmark')}")
    client.force_login(pool[0])
    results = {}
    for stage in ("new", "90% done"):
        if stage != "new":
            unseen = study.items.exclude(pk__in=study.assignments.filter(reviewer=pool[0]).values("item"))
            seats = study.assignments.filter(item__in=unseen[: size * 9 // 10], seat=0)
            seats.update(reviewer=pool[0], labelled=True, taken=timezone.now())
        if connection.vendor == "postgresql":  # as autovacuum soon would
            connection.cursor().execute("VACUUM ANALYZE")
        results[f"API, {stage}"] = timed(partial(by_api, client, study))
        results[f"page, {stage}"] = timed(by_page(client, study))
    return results


def main(small: int = 5_000, large: int = 50_000) -> None:
    if min(small, large) < 2000:
        sys.exit("Each size must be at least 2,000, to leave enough items to time.")
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TRACEJURY_HOME": home, "DJANGO_SETTINGS_MODULE": "tracejury.settings"}
        import django
        from django.core.management import call_command

        django.setup()
        call_command("migrate", verbosity=0)
        before, after = measure(small), measure(large)
    print(f"{'ms: median, p95, CPU':<22}{small:>21,}{large:>21,}  p95 ratio")
    for name in before:
        figures = "".join(f"{figure:7.1f}" for figure in (*before[name], *after[name]))
        print(f"{name:<22}{figures}{after[name][1] / before[name][1]:11.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
