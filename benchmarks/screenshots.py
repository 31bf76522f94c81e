"""Peak memory with a 2 MB screenshot in each trace: `python -m benchmarks.screenshots [TRACES]`, by default 200.

Each task runs in a fresh process. The baseline is one that only answers `/healthz`.
"""

import base64
import json
import os
import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.measuring import in_fresh_process
from tracejury.demo.traces import demo_traces

PICTURE_BYTES = 1_500_000
STUDY = {"name": "Benchmark", "codebook": "security-endpoint", "reviewers": ["lead"], "seats": 1}
EXPORTS = ("jsonl", "jsonl?test_percent=20", "jsonl?redact=true", "csv", "csv?test_percent=20", "parquet")


def write_traces(path: Path, count: int) -> None:
    with path.open("w") as file:
        for number, trace in enumerate(islice(cycle(demo_traces()), count)):
            picture = base64.b64encode(random.Random(number).randbytes(PICTURE_BYTES)).decode()
            block = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture}"}}
            messages = [*trace["messages"], {"role": "user", "content": [block]}]
            print(json.dumps(trace | {"id": number, "messages": messages}), file=file)


def store(path: Path) -> None:
    from django.core.files import File
    from django.core.management import call_command

    from ingest import ledger
    from reviewer.accounts.users import add_user
    from reviewer.projects.actions import create_project, upload_file

    call_command("migrate", verbosity=0)
    with path.open("rb") as file:
        upload_file(create_project(add_user("lead", admin=True), "Benchmark"), File(file, path.name))
    ledger.work()


def call(path: str, body: Any = None) -> None:
    """A request to the API, with its whole answer and the jobs that it queues."""
    from django.contrib.auth.models import User
    from rest_framework.test import APIClient

    from ingest import ledger
    from ingest.models import Job

    client = APIClient(SERVER_NAME="localhost")
    client.force_authenticate(User.objects.get())
    answer: Any = client.get(path) if body is None else client.post(path, body, format="json")
    assert answer.status_code < 300, answer.content
    assert sum(map(len, answer))
    ledger.work()
    assert not Job.objects.exists()


def rescore() -> None:
    from ingest import ledger
    from ingest.job_kinds import JobKind

    ledger.enqueue(JobKind.RESCORE_PROJECT, 1)
    ledger.work()


def back_up(path: Path) -> None:
    from reviewer.operations import backup

    with path.open("wb") as file:
        backup.back_up(file)


def restore(path: Path) -> None:
    from reviewer.operations import backup

    with path.open("rb") as file:
        backup.restore(file)


def main(home: Path, count: int = 200) -> None:
    project = "/api/v1/projects/1"
    write_traces(home / "traces.jsonl", count)
    tasks: dict[str, Callable[[], None]] = {
        "store, score and index": partial(store, home / "traces.jsonl"),
        **{f"export.{each}": partial(call, f"{project}/export.{each}") for each in EXPORTS},
        "audit": partial(call, f"{project}/audits/", {"codebook": "security-endpoint"}),
        "start a study": partial(call, f"{project}/studies/", STUDY),
        "rescore": rescore,
        "back up": partial(back_up, home / "backup.zip"),
        "restore": partial(restore, home / "backup.zip"),
    }
    results = {}
    for name, task in tasks.items():
        os.environ["TRACEJURY_HOME"] = str(home / ("restored" if name == "restore" else "home"))
        results[name] = in_fresh_process(task)
    baseline = in_fresh_process(partial(call, "/healthz")).peak
    print(f"{'':<30}{'CPU s':>7}{'peak MiB':>10}{'× baseline':>12}")
    for name, cost in results.items():
        print(f"{name:<30}{cost.seconds:>7.1f}{cost.peak:>10.0f}{cost.peak / baseline:>12.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
