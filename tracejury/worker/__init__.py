"""A Celery worker. Its messages name a queue and carry no work: that is in the ledger."""

import os
import socket
import time
import warnings
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

import billiard
from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.db import connection

from ingest import ledger
from reviewer.alerts.jobs import queue_checks
from reviewer.operations.status import check_in
from tracejury.celery import app
from tracejury.worker.slots import Slots

SWEEP_SECONDS = 2
LINGER_SECONDS = 1
# Loaded before the fork, so that the processes share them and each one's first job is quick.
PRELOADED = ("ingest.uploads", "scoring.jobs")


def run_worker(processes: Mapping[str, int]) -> None:
    """Serve each queue with up to that many processes."""
    slots, name = Slots(processes), f"{socket.gethostname()}:{os.getpid()}"

    @app.task(name="ingest.work")
    def work(queue: str) -> None:
        # Looking again after giving up the slot catches a job whose message found every slot taken.
        while ledger.available(queue).exists():
            with slots.take(queue) as taken:
                if not taken:
                    return
                ledger.wake(queue)  # there can be many jobs and one message, so pass the word on
                ledger.work(queue)
                while _more_arrives(queue):
                    ledger.work(queue)

    @app.task(name="ingest.sweep")
    def sweep(sender: str, sender_processes: dict[str, int]) -> None:
        """Find the jobs whose worker died, or whose message was lost, and the alerts that are due."""
        ledger.release_dead()
        for queue in ledger.QUEUES:
            if ledger.available(queue).exists():
                ledger.wake(queue)
        check_in(sender, sender_processes)
        queue_checks()

    def ask_for_sweep() -> None:
        with suppress(Exception):  # the broker is down, which Celery reports
            sweep.apply_async((name, dict(processes)), queue=next(iter(processes)), retry=False)

    @worker_ready.connect
    def start_sweeping(sender: Any, **_: Any) -> None:
        ask_for_sweep()
        sender.timer.call_repeatedly(SWEEP_SECONDS, ask_for_sweep)

    for module in PRELOADED:
        import_module(module)
    connection.close()
    billiard.set_start_method("fork", force=True)  # the slots are inherited
    warnings.simplefilter("ignore", SecurityWarning)  # about pickled messages, which are not accepted
    # One process more than the slots is always free to sweep.
    options = [f"--concurrency={len(slots.queues) + 1}", f"--queues={','.join(processes)}"]
    app.worker_main(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"])


def _more_arrives(queue: str) -> bool:
    """Keep the slot for a moment, so that an upload's next batch goes to a process whose caches are warm."""
    deadline = time.monotonic() + LINGER_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.03)
        if ledger.available(queue).exists():
            return True
    return False
