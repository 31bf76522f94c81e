import os
import threading
from contextlib import suppress

import click
import psutil

from tracejury.cli._database import start_django

# Long jobs are few, and the judge's and alerts mostly wait for an answer.
SIDE_PROCESSES = 2


@click.command("worker")
@click.option("--processes", type=click.IntRange(1), default=min(os.cpu_count() or 1, 8), help="Default: one per core.")
@click.option("--supervised", is_flag=True, hidden=True)
def command(processes: int, supervised: bool) -> None:
    """Run a Celery worker that stores, scores and judges traces."""
    os.environ.setdefault("TRACEJURY_LOG_LEVEL", "info")
    start_django(migrate=not supervised)
    from ingest import ledger
    from tracejury.worker import run_worker

    if supervised:
        threading.Thread(target=_end_with_supervisor, daemon=True).start()
    run_worker(dict.fromkeys(ledger.QUEUES, SIDE_PROCESSES) | {ledger.DEFAULT_QUEUE: processes})


def _end_with_supervisor() -> None:
    """`serve` holds the other end of standard input, which closes however it ends."""
    os.read(0, 1)
    # Whatever this interrupts is still in the ledger.
    for process in (*psutil.Process().children(), psutil.Process()):
        with suppress(psutil.NoSuchProcess):
            process.kill()
