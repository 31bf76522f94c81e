"""How long the largest acts hold SQLite's write lock: `python -m benchmarks.write_lock [TRACES]`, by default 50,000.

Each act, with the jobs that it queues, reaches every trace. Everyone else who writes waits for its longest transaction.
The baseline is the whole act, which one transaction would hold the lock for. The traces are not scored, to save time.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import django
from django.db import connection

from benchmarks.labelling import stored_project


@contextmanager
def measured(name: str) -> Iterator[None]:
    from ingest import ledger

    began = (0.0, 0.0)
    held = [(0.0, 0.0)]
    commit = connection.commit

    def notice_begin(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        nonlocal began
        result = execute(sql, *rest)
        if sql.startswith("BEGIN"):
            began = (time.process_time(), time.perf_counter())
        return result

    def timed_commit() -> None:
        commit()
        held.append((time.process_time() - began[0], time.perf_counter() - began[1]))

    start = time.process_time()
    with connection.execute_wrapper(notice_begin), patch.object(connection, "commit", timed_commit):
        yield
        ledger.work()
    whole = time.process_time() - start
    processor, clock = map(max, zip(*held, strict=True))
    print(f"{name:<24}{clock:>9.2f}{processor:>9.2f}{whole:>11.1f}{processor / whole:>8.0%}", flush=True)


def triage(project: Any) -> None:
    from reviewer.triage import actions

    lead = project.members.get(role="lead")
    for kind, value in (("state", "dismissed"), ("assignee", lead.user.username), ("tag", "seen")):
        with measured(f"triage: {kind}"):
            change = actions.perform(lead, project.traces.all(), {kind: value, "note": ""})
        with measured(f"undo: {kind}"):
            actions.undo(change)


def judge(project: Any) -> None:
    from reviewer.judge import actions

    actions.configure("http://localhost/v1", "a model", window=8000, token_cap=0)
    with measured("start a judge run"):
        actions.judge_traces(project.members.get(role="lead"), codebook="security-endpoint")
        project.jobs.all().delete()  # so that nothing is asked


def studies(project: Any) -> None:
    from django.core.files.base import ContentFile

    from reviewer.results.actions.imports import import_labels
    from reviewer.studies.actions.design import Design, preview, start_drawn
    from reviewer.studies.actions.upkeep import delete_study

    lead = project.members.get(role="lead")
    draw = preview(lead, project.traces.all(), Design("Benchmark", "security-endpoint", [lead.user.username]))
    with measured("start a study"):
        study = start_drawn(lead, draw)
    with measured("delete it"):
        delete_study(study)
    study = start_drawn(lead, draw)
    rows = "".join(f"{name},BENIGN\n" for name in project.traces.values_list("external_id", flat=True))
    with measured("import labels"):
        import_labels(study, ContentFile(f"id,label\n{rows}".encode(), name="labels.csv"))


def main(size: int = 50_000) -> None:
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    project = stored_project(size)
    print(f"{'seconds':<24}{'longest':>9}{'its CPU':>9}{'whole CPU':>11}{'share':>8}")
    for acts in (triage, judge, studies):
        acts(project)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tracejury-benchmark-") as home:
        os.environ |= {"TRACEJURY_HOME": home, "DJANGO_SETTINGS_MODULE": "tracejury.settings"}
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        main(*map(int, sys.argv[1:]))
