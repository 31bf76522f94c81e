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
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.measuring import in_fresh_process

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
    """A closed one of every trace, with two labels each. They are written straight to the database, to save time."""
    from reviewer.accounts.users import add_user
    from reviewer.models import Label
    from reviewer.projects.actions import set_role
    from reviewer.studies import log, records
    from reviewer.studies.actions.design import Design, close_study, start_study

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
    log.recorded(study, "label", records.label_records(study.items.all()))
    close_study(study)


def prepare(count: int, file: str) -> tuple[str, float]:
    """A token, and the time that parsing takes."""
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


def download(token: str, url: str, path: Path) -> int:
    """Returns the file's size."""
    from django.test import Client

    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Token {token}"})
    with path.open("wb") as file:
        return sum(map(file.write, client.get(url).streaming_content))  # type: ignore[attr-defined]


def check(bundle: Path) -> int:
    from scoring.results.verify import verify

    assert list(verify(bundle))
    return bundle.stat().st_size


def bootstrap() -> float:
    from scoring.stats.agreement import Ratings

    draw = random.Random(0)
    items = [{rater: draw.randrange(6) for rater in draw.sample(range(50), 3)} for _ in range(RATED_ITEMS)]
    began = time.process_time()
    Ratings(items).agreement()
    return time.process_time() - began


def main(home: Path, count: int = 5_000, file: str = "") -> None:
    token, parse = in_fresh_process(partial(prepare, count, file)).result
    print(f"{count:,} traces parse in {parse:.2f} s\n{'':<40}{'CPU s':>8}{'× parse':>9}{'MB':>8}{'peak MiB':>10}")
    paths = [*(f"projects/1/export.{each}" for each in EXPORTS), "studies/1/export.jsonl", "studies/1/bundle.zip"]
    tasks = {path: partial(download, token, f"/api/v1/{path}", home / "download") for path in paths}
    tasks["verify the bundle"] = partial(check, home / "download")
    for name, task in tasks.items():
        size, seconds, peak = in_fresh_process(task)
        print(f"{name:<40}{seconds:>8.2f}{seconds / parse:>9.1f}{size / 1e6:>8.1f}{peak:>10.0f}")
    print(f"Five coefficients with intervals, on {RATED_ITEMS:,} items of three labels: {bootstrap():.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as home:
        os.environ |= {"TRACEJURY_HOME": home}
        main(Path(home), *map(int, sys.argv[1:2]), *sys.argv[2:])  # type: ignore[arg-type]
