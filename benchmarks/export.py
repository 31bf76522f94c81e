"""Exports and statistics: `python -m benchmarks.export [TRACES [FILE]]`, by default 5,000 traces of about 20 kB.

The demo's traces, made longer, or those of a JSON Lines FILE are repeated. Each export's time is also given as a
multiple of `json.loads` over the same traces. Each runs in a fresh process, which reports its own peak memory.
"""

import gzip
import json
import os
import random
import sys
import tempfile
import time
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

EXPORTS = ("jsonl", "jsonl?test_percent=20", "jsonl?redact=true", "csv", "parquet")
RATED_ITEMS = 100_000


def traces(count: int, file: str) -> list[bytes]:
    from tracejury.demo.traces import demo_traces

    if file:
        with (gzip.open if file.endswith(".gz") else open)(file, "rb") as lines:
            samples = [json.loads(line) for line in lines]
    else:
        samples = [trace | {"messages": trace["messages"] * 10} for trace in demo_traces()]
    return [f"{json.dumps(trace | {'id': at})}\n".encode() for at, trace in enumerate(islice(cycle(samples), count))]


def add_study(project: Any) -> None:
    """Of every trace, with two labels each. They are written straight to the database, to save time."""
    from reviewer.accounts.users import add_user
    from reviewer.models import Label
    from reviewer.projects.actions import set_role
    from reviewer.studies.actions.design import Design, start_study

    lead, pool = project.members.get(), [add_user(name) for name in ("first", "second")]
    for user in pool:
        set_role(project, user.username, "reviewer")
    study = start_study(lead, project.traces.all(), Design("Benchmark", "security-endpoint", ["first", "second"]))
    for seat, user in enumerate(pool):
        study.assignments.filter(seat=seat).update(reviewer=user, labelled=True)
    draw, codebook = random.Random(0), study.codebook.parsed
    Label.objects.bulk_create(
        Label(assignment=seat, answers=answers, class_name=codebook.classify_answers(answers))
        for seat in study.assignments.all()
        for answers in [{name: draw.random() < 0.5 for name in codebook.asked}]
    )


def prepare(count: int, file: str) -> tuple[str, float]:
    """A token, and the time that parsing takes."""
    import django

    django.setup()
    from django.core.files.base import ContentFile
    from django.core.management import call_command

    from ingest import ledger
    from reviewer.accounts.tokens import issue_token
    from reviewer.accounts.users import add_user
    from reviewer.projects.actions import create_project, upload_file

    call_command("migrate", verbosity=0)
    lead, lines = add_user("lead", admin=True), traces(count, file)
    project = create_project(lead, "Benchmark")
    upload_file(project, ContentFile(b"".join(lines), name="traces.jsonl"))
    ledger.work()
    add_study(project)
    began = time.process_time()
    for line in lines:
        json.loads(line)
    return issue_token(lead, "benchmark"), time.process_time() - began


def download(token: str, url: str) -> tuple[float, float, float]:
    """CPU seconds, megabytes sent, and the process's peak megabytes."""
    import django

    django.setup()
    from django.test import Client

    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Token {token}"})
    client.get("/healthz")  # loads the views
    began = time.process_time()
    size = sum(map(len, client.get(url).streaming_content))  # type: ignore[attr-defined]
    seconds = time.process_time() - began
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return seconds, size / 1e6, int(peak) / 1000


def bootstrap() -> float:
    from scoring.stats.agreement import Ratings

    draw = random.Random(0)
    items = [{rater: draw.randrange(6) for rater in draw.sample(range(50), 3)} for _ in range(RATED_ITEMS)]
    began = time.process_time()
    Ratings(items).agreement()
    return time.process_time() - began


def main(count: int = 5_000, file: str = "") -> None:
    with get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        token, parse = fresh.apply(prepare, (count, file))
        print(f"{count:,} traces parse in {parse:.2f} s\n{'':<33}{'CPU s':>8}{'× parse':>9}{'MB':>8}{'peak MB':>9}")
        for source, export in [("studies", "jsonl"), *(("projects", each) for each in EXPORTS)]:
            seconds, size, peak = fresh.apply(download, (token, f"/api/v1/{source}/1/export.{export}"))
            print(f"{source:<9}{export:<24}{seconds:>8.2f}{seconds / parse:>9.1f}{size:>8.1f}{peak:>9.0f}")
    print(f"Five coefficients with intervals, on {RATED_ITEMS:,} items of three labels: {bootstrap():.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as home:
        os.environ |= {"TRACEJURY_HOME": home, "DJANGO_SETTINGS_MODULE": "tracejury.settings"}
        main(*map(int, sys.argv[1:2]), *sys.argv[2:])  # type: ignore[arg-type]
