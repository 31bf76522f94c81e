"""The job ledger. The database says what is left to do; the broker only wakes workers.

A handler is a function of a `Job` and its arguments. It writes inside `with holding(job):` and calls `finish(job)`
in its last such block, so that a job run twice changes nothing.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any

import psutil
from celery import current_app
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from ingest.job_kinds import HANDLERS
from ingest.locks import hold_off_deletions, lock_for_deleting
from ingest.models import Job

DEFAULT_QUEUE = "default"
# Each queue has its own share of a worker's processes, so jobs that take minutes hold up no short one.
LONG_QUEUE = "long"
JUDGE_QUEUE = "judge"
ALERT_QUEUE = "alerts"
QUEUES = (DEFAULT_QUEUE, LONG_QUEUE, JUDGE_QUEUE, ALERT_QUEUE)
LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=3)
MAX_STRIKES = 6
OUTAGES: tuple[type[Exception], ...] = (OperationalError, InterfaceError, OSError)
with suppress(ImportError):  # the s3 extra
    from botocore.exceptions import BotoCoreError, ClientError

    OUTAGES += (BotoCoreError, ClientError)

log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """Another worker has taken the job over, or it was deleted."""


def enqueue(kind: str, project_id: int, *, queue: str = DEFAULT_QUEUE, rank: int = 0, **arguments: Any) -> Job:
    """Record a job of a `JobKind`."""
    job = Job.objects.create(handler=kind, project_id=project_id, queue=queue, rank=rank, arguments=arguments)
    # A worker that wakes before the commit cannot see the job.
    transaction.on_commit(partial(wake, queue))
    return job


def reserve(kind: str, project_id: int, *, queue: str = DEFAULT_QUEUE, **arguments: Any) -> Job:
    """Record a job that this process will `run` itself. If it dies first, a worker takes the job over."""
    held = {"claims": 1, "worker": _this_process(), "available_at": timezone.now() + LEASE}
    return Job.objects.create(handler=kind, project_id=project_id, queue=queue, arguments=arguments, **held)


def wake(queue: str = DEFAULT_QUEUE) -> None:
    try:
        current_app.send_task("ingest.work", [queue], queue=queue, retry=False)
    except Exception as error:  # the sweeper wakes workers again, so a broker that is down loses nothing
        log.warning("could not wake a worker: %s", type(error).__name__)


def work(*queues: str) -> None:
    """Run the jobs of these queues, or of all, in this process until none is available."""
    while job := next(filter(None, map(claim, queues or QUEUES)), None):
        run(job)


def available(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, failed=False, available_at__lte=timezone.now())


def claim(queue: str = DEFAULT_QUEUE) -> Job | None:
    while job := available(queue).order_by("rank", "pk").first():
        strikes = job.strikes + bool(job.worker)  # a lease that ran out means that its worker died
        won = _own(job).update(
            claims=job.claims + 1,
            strikes=strikes,
            failed=strikes >= MAX_STRIKES,
            worker=_this_process(),
            available_at=timezone.now() + LEASE,
        )
        if won and strikes < MAX_STRIKES:
            job.claims += 1
            job.strikes = strikes
            return job
    return None


def run(job: Job) -> None:
    started = time.monotonic()
    fields = {"job": job.pk, "handler": job.handler, "project": job.project_id}
    try:
        with _heartbeat(job):
            import_string(HANDLERS[job.handler])(job, **job.arguments)
        log.info("job ran", extra={"fields": fields | {"seconds": round(time.monotonic() - started, 3)}})
    except LeaseLost:
        log.warning("job was taken over", extra={"fields": fields})
    except Exception as error:
        log.exception("job failed", extra={"fields": fields})
        _give_back(job, error)


def _give_back(job: Job, error: Exception) -> None:
    """Waits out a database that is down, since a lease left to run out would count against the job."""
    while True:
        try:
            _own(job).update(
                worker="",
                error=type(error).__name__,  # its message may quote a trace
                strikes=F("strikes") + int(not isinstance(error, OUTAGES)),
                available_at=timezone.now() + RETRY_DELAY,
            )
            return
        except OUTAGES:
            connection.close()
            time.sleep(1)


@contextmanager
def holding(job: Job, *, deleting: bool = False) -> Iterator[None]:
    """A transaction that runs only while the job is still this worker's."""
    with transaction.atomic():
        if deleting:
            lock_for_deleting(job.project_id)
        else:
            hold_off_deletions(job.project_id)
        if not _renew(job):
            raise LeaseLost
        yield


def finish(job: Job) -> None:
    _own(job).delete()


def postpone(job: Job, delay: timedelta) -> None:
    """Give the job back undone. The project's other waiting jobs of its kind wait with it."""
    with holding(job):
        _own(job).update(worker="")
        waiting = Job.objects.filter(project_id=job.project_id, handler=job.handler, worker="")
        waiting.update(available_at=timezone.now() + delay)


def progressed(job: Job) -> None:
    """A job that resumes where it stopped has got further, so earlier crashes were not its fault."""
    if job.strikes:
        job.strikes = 0
        _own(job).update(strikes=0)


def release_dead() -> None:
    """End the leases of this machine's processes that have died, without waiting for them to run out."""
    leased = Job.objects.filter(worker__startswith=f"{socket.gethostname()}:", available_at__gt=timezone.now())
    for worker in set(leased.values_list("worker", flat=True)):
        if not _alive(int(worker.rpartition(":")[2])):
            leased.filter(worker=worker).update(available_at=timezone.now())


def retry(jobs: QuerySet[Job]) -> None:
    jobs.filter(failed=True).update(failed=False, strikes=0, worker="", available_at=timezone.now())


def _this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _own(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claims=job.claims)


def _renew(job: Job) -> int:
    return _own(job).update(available_at=timezone.now() + LEASE)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(LEASE.total_seconds() / 4):
            with suppress(*OUTAGES):
                _renew(job)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
