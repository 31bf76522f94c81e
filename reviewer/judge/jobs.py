"""The judge's job. It asks for a while and then queues its successor, so that runs take turns."""

import time
from concurrent.futures import Future

from django.db.models import F, Q, QuerySet

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from reviewer.judge import actions
from reviewer.judge.asking import Ruling, prepare, record
from reviewer.judge.meter import StoredMeter
from reviewer.judge.threads import Tasks
from reviewer.models.judge import JudgeEndpoint, JudgeRun, Verdict
from scoring.jobs import TRACE_STRIKES
from scoring.judge.errors import JudgeError, Stopped
from scoring.judge.meter import CapReached

TURN_SECONDS = 60
State = Verdict.State


def judge_next(job: Job, run_id: int, lane: int = 0, resumptions: int = 0) -> None:
    """Only the jobs that an older release queued have a `lane` and `resumptions`, and neither matters now."""
    with ledger.holding(job):
        run = _locked(run_id)
        if not run or _has_older_job(job, run_id):
            ledger.finish(job)
            return
    if job.strikes >= TRACE_STRIKES:
        crashing = _due(run).values("pk")[:1]
        run.verdicts.filter(pk__in=crashing).update(state=State.ERRORED, note="Judging it kept crashing the worker.")
    else:
        _take_turn(job, run)
    with ledger.holding(job):
        ledger.finish(job)
        if _locked(run_id) and _due(run).exists():
            actions.queue(run)


def _locked(run_id: int) -> JudgeRun | None:
    """Jobs start and end under this lock, so one that gives way to an older job leaves no trace unseen."""
    return JudgeRun.objects.select_for_update(no_key=True).filter(pk=run_id).first()


def _has_older_job(job: Job, run_id: int) -> bool:
    older = Job.objects.filter(project_id=job.project_id, handler=JobKind.JUDGE, failed=False, pk__lt=job.pk)
    return any(each.arguments["run_id"] == run_id for each in older)


def _due(run: JudgeRun) -> QuerySet[Verdict]:
    allowed = Q(run__trial_upto=None) | Q(pk__lte=F("run__trial_upto"))
    return run.verdicts.filter(allowed, run__stopped="", state=State.PENDING).order_by("pk")


def _take_turn(job: Job, run: JudgeRun) -> None:
    at_once = JudgeEndpoint.current().at_once
    seconds = TURN_SECONDS
    if job.strikes:
        # One trace alone, to learn whether it is the one that crashes workers.
        at_once = 1
        seconds = 0
    while True:
        try:
            _ask_until(job, run, at_once, deadline=time.monotonic() + seconds)
            return
        except Stopped as reason:
            if at_once == 1 or not isinstance(reason, CapReached):
                actions.stop(run, str(reason))
                return
        at_once //= 2  # fewer reservations may still fit under the cap


def _ask_until(job: Job, run: JudgeRun, at_once: int, deadline: float) -> None:
    """Raises `Stopped`, once the answers that were on their way have been stored."""
    stopped = None
    with Tasks[StoredMeter]() as tasks:
        _start_more(run, tasks, at_once)
        while tasks.running:
            try:
                _save(job, *tasks.next_ended())
                if not stopped and time.monotonic() < deadline:
                    _start_more(run, tasks, at_once)
            except Stopped as reason:
                stopped = reason
    if stopped:
        raise stopped


def _start_more(run: JudgeRun, tasks: Tasks[StoredMeter], at_once: int) -> None:
    asked = [meter.verdict.pk for meter in tasks.running.values()]
    endpoint = JudgeEndpoint.current()
    for verdict in _due(run).exclude(pk__in=asked)[: at_once - len(asked)]:
        if not endpoint.url or endpoint.model != run.model:
            raise Stopped("The judge was switched off, or given another model.")
        meter = StoredMeter(endpoint, verdict, tasks.at_home)
        tasks.start(meter, prepare(verdict, meter, endpoint.window))


def _save(job: Job, meter: StoredMeter, outcome: Future[Ruling]) -> None:
    try:
        ruling = outcome.result()
        state = State.ANSWERED
    except JudgeError as error:
        ruling = Ruling(note=str(error))
        state = State.ERRORED
    with ledger.holding(job):
        record(meter.verdict, state, ruling, meter.spent)
