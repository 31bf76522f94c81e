"""Store a study's items, or erase them, in short transactions. Each job can stop anywhere and run again."""

from functools import partial

from django.db.models import QuerySet

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from ingest.steps import delete_some, repeat
from reviewer.models import Assignment, Item, Study
from reviewer.models.judge import Verdict
from reviewer.models.results import LogEntry
from reviewer.models.studies import StudyPart
from reviewer.studies import log, parts
from reviewer.studies.actions import pool
from reviewer.traces.overlap import OVERLAPPED
from reviewer.web.errors import Conflict, Refused

ERASED_ROWS = 1000
CRASHED = "Storing its items kept failing. The server's log gives the cause."
State = Study.State


def start(job: Job, study_id: int, reviewers: list[str], compatible: list[int]) -> None:
    """`compatible` are the studies that `pool.refuse_a_second_view` has already compared it with."""
    try:
        repeat(job, partial(_store_part, study_id))
        _open(job, study_id, reviewers, compatible)
    except Refused as refusal:
        with ledger.holding(job):
            _give_up(study_id, str(refusal))
            ledger.finish(job)


def starts(project_id: int) -> QuerySet[Job]:
    return Job.objects.filter(project_id=project_id, handler=JobKind.START_STUDY)


def give_up_crashed_starts(project_id: int) -> None:
    """After a deletion, since their parts and designs may quote what went. Needs a transaction."""
    for job in starts(project_id).filter(failed=True).select_for_update():
        _give_up(job.arguments["study_id"], CRASHED)
        job.delete()


def failure_of(study: Study) -> str:
    """Why a study will not start, if it will not."""
    failed = starts(study.project_id).filter(failed=True)
    if any(job.arguments["study_id"] == study.pk for job in failed):
        return CRASHED
    return study.failure


def begin_erasing(study: Study) -> None:
    """Call it in the transaction that puts the study out of use. A worker takes what one step leaves."""
    if _erase_some(study.pk):
        ledger.enqueue(JobKind.ERASE_STUDY, study.project_id, queue=ledger.LONG_QUEUE, study_id=study.pk)


def erase(job: Job, study_id: int) -> None:
    repeat(job, partial(_erase_some, study_id))
    ledger.finish(job)


def _starting(study_id: int) -> QuerySet[Study]:
    return Study.in_any_state.filter(pk=study_id, state=State.STARTING)


def _locked(study_id: int) -> Study | None:
    """None once the lead has deleted it."""
    return _starting(study_id).select_for_update(no_key=True).first()


def _store_part(study_id: int) -> bool:
    study = _locked(study_id)
    waiting = StudyPart.objects.filter(study=study_id).order_by("pk")
    part = waiting.first()
    if not (study and part):
        return False
    parts.store(study, part)
    return waiting.exists()


def _open(job: Job, study_id: int, reviewers: list[str], compatible: list[int]) -> None:
    """The pool, the log and the blind begin at one moment. What takes long is read before it."""
    study = _starting(study_id).first()
    if not study:
        ledger.finish(job)
        return
    entry = log.start_entry(study)
    compatible = pool.refuse_a_second_view(study, pool.members_named(study.project, reviewers), compatible)
    with ledger.holding(job):
        if _starting(study_id).update(state=State.STARTED):
            if study.items.count() < study.design["items"] + study.design["practice"]:
                raise Conflict(OVERLAPPED)
            log.append(study, "started", **entry)
            pool.add_reviewers(study, pool.members_named(study.project, reviewers), compatible, late=False)
        ledger.finish(job)


def _give_up(study_id: int, reason: str) -> None:
    """The lead can still read why. Words from its traces go, since one of them may have been deleted."""
    study = _locked(study_id)
    if not study:
        return
    study.state = State.FAILED
    study.failure = reason
    study.masks = {}
    study.design |= {"strata": [], "leaks": []}
    study.save()
    begin_erasing(study)


def _erase_some(study_id: int) -> bool:
    large = (
        StudyPart.objects.filter(study=study_id),
        Verdict.objects.filter(run__study=study_id),
        Assignment.objects.filter(item__study=study_id),
        Item.objects.filter(study=study_id),
        Study.population.through.objects.filter(study=study_id),
        LogEntry.objects.filter(study=study_id),
    )
    if any(delete_some(rows, ERASED_ROWS) for rows in large):
        return True
    Study.in_any_state.filter(pk=study_id, state=State.DELETING).delete()
    return False
