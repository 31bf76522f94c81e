"""Count a few traces within the request, and many on a worker, whose last result stands until it has a newer one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ingest import ledger
from ingest.hashing import digest
from ingest.job_kinds import JobKind
from ingest.locks import hold_off_deletions
from ingest.models import Job, StoredTrace
from ingest.trace import Json
from reviewer.access import blinding_studies
from reviewer.models import Member
from reviewer.models.tallies import Tally
from reviewer.traces import counts
from reviewer.web.errors import Refused

FRESH = timedelta(seconds=30)
KEPT_PER_MEMBER = 20

# Is told the percentage done.
Progress = Callable[[int], None]
# Takes a member, a `Progress` and what was asked, as keywords. Gives JSON.
Count = Callable[..., Json]


@dataclass
class Counted:
    figures: Json | None
    # When a worker counted them. None for figures of this moment.
    at: datetime | None = None
    working: bool = False
    percent: int = 0
    failed: bool = False


def unwatched(_percent: int) -> None:
    pass


def too_many(*selections: QuerySet[StoredTrace]) -> bool:
    return sum(map(counts.bounded, selections)) > counts.LIMIT


def from_worker(member: Member, kind: JobKind, asked: Json) -> Counted:
    key = _key(member, kind, asked)
    tally = Tally.objects.filter(member=member, key=key).first()
    if not tally or _is_due(tally):
        tally = _start(member, key, kind, asked)
    job = Job.objects.filter(pk=tally.job).first()
    if not job:
        # It may have finished, or have been dropped, since the row was read.
        tally = Tally.objects.filter(pk=tally.pk).first() or tally
        return Counted(tally.figures, tally.counted, working=not tally.counted)
    return Counted(tally.figures, tally.counted, not job.failed, tally.percent, job.failed)


def work_out(job: Job, tally_id: int, count: Count, asked: Json) -> None:
    """A deletion removes the row, so that what was read before it is stored nowhere."""
    row = Tally.objects.filter(pk=tally_id)

    def progress(percent: int) -> None:
        with ledger.holding(job):
            row.update(percent=percent)

    figures = _figures(row.select_related("member").first(), job, count, progress, asked)
    with ledger.holding(job):
        if figures:
            row.update(figures=figures, counted=timezone.now(), percent=100)
        else:
            row.delete()
        ledger.finish(job)


def _figures(tally: Tally | None, job: Job, count: Count, progress: Progress, asked: Json) -> Json | None:
    if not tally or not tally.member.triages:
        return None
    try:
        figures = count(tally.member, progress, **asked)
    except Refused:  # the next request is told why
        return None
    still_the_same_blind = tally.key == _key(tally.member, job.handler, asked)
    return figures if still_the_same_blind else None


def _key(member: Member, kind: str, asked: Json) -> str:
    studies = sorted(study.pk for study in blinding_studies(member))
    return digest([kind, asked, studies, member.project.outcome_path])


def _is_due(tally: Tally) -> bool:
    if tally.counted and timezone.now() - tally.counted < FRESH:
        return False
    return not Job.objects.filter(pk=tally.job).exists()


@transaction.atomic
def _start(member: Member, key: str, kind: JobKind, asked: Json) -> Tally:
    hold_off_deletions(member.project_id)
    tally, _ = Tally.objects.select_for_update().get_or_create(member=member, key=key)
    if not _is_due(tally):
        return tally
    tally.job = ledger.enqueue(kind, member.project_id, queue=ledger.LONG_QUEUE, tally_id=tally.pk, asked=asked).pk
    tally.percent = 0
    tally.save(update_fields=["job", "percent"])
    older = Tally.objects.filter(member=member).order_by("-job").values_list("pk", flat=True)[KEPT_PER_MEMBER:]
    Tally.objects.filter(pk__in=list(older)).delete()
    return tally
