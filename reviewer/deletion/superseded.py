"""Drop the earlier revisions of a growing run that nothing refers to.

A dropped revision keeps its row, so uploads still count it and its id stays valid wherever it is held. Of its text it
keeps only how it differs from the next revision. What was worked out from that text goes.
"""

from datetime import timedelta
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, Model, OuterRef, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.locks import try_lock_alone
from ingest.models import Body, Job, Original, Repeat, StoredTrace, TraceFields, Upload
from ingest.revisions import keep_only_difference
from reviewer.deletion.holders import Traces
from reviewer.deletion.jobs import drop_files
from reviewer.models.alerts import Delivery, Match
from reviewer.models.rates import Frame
from reviewer.models.studies import UnblindedView
from reviewer.models.timeline import Authorship, Comment
from reviewer.models.triage import ChangedTrace, Facet, SearchText
from reviewer.traces.jobs import LAST
from scoring.custom.plugins import ADDED_BY
from scoring.models import DetectorError, StoredFinding
from scoring.models.signals import traces_scored

WORKED_OUT: tuple[type[Model], ...] = (StoredFinding, DetectorError, TraceFields, Facet)
# A row of any table that is not named here keeps its revision whole.
NOT_REFERRERS = (*WORKED_OUT, SearchText, Body, Original, Repeat, Match, UnblindedView)
# How long a page is taken to stay open, or a download to last.
READING_TIME = timedelta(hours=1)


@receiver(traces_scored)
def notice_revisions(project_id: int, trace_ids: list[int], again: bool, **_: Any) -> None:
    if again:
        return
    revised = StoredTrace.objects.filter(Q(current=False) | Q(replaces__isnull=False, amends=None), pk__in=trace_ids)
    runs = sorted(set(revised.values_list("run", flat=True)))
    if runs:
        # Before the new revision is indexed, which can then use the space.
        ledger.enqueue(JobKind.DROP_REVISIONS, project_id, rank=LAST - 1, runs=runs)


def drop_revisions(job: Job, runs: list[str]) -> None:
    revisions = StoredTrace.objects.filter(project_id=job.project_id, run__in=runs).exclude(run="")
    unreferred = _unreferred(revisions)
    for pk in list(unreferred.filter(dropped=False).order_by("pk").values_list("pk", flat=True)):
        if not _drop(job, unreferred.filter(pk=pk, dropped=False)):
            ledger.postpone(job, ledger.RETRY_DELAY)
            return
    drop_files(_outgrown_uploads(revisions))
    with ledger.holding(job):
        unread = _unread(unreferred.filter(dropped=True), job.project_id)
        ids = list(unread.select_for_update(no_key=True, of=["self"]).order_by("-pk").values_list("pk", flat=True))
        for model in WORKED_OUT:
            model._default_manager.filter(trace__in=ids).delete()
        ledger.finish(job)


@transaction.atomic
def _drop(job: Job, candidate: Traces) -> bool:
    """Returns false if other work is in the way."""
    if not try_lock_alone(job.project_id) or _long_work_runs(job.project_id):
        return False
    with ledger.holding(job):
        row = candidate.first()
        if row and not _in_a_frame(row):
            keep_only_difference(row)
            SearchText.objects.filter(trace=row).delete()
    return True


def _long_work_runs(project_id: int) -> bool:
    """An audit, for one, reads its traces long before it refers to them."""
    running = Job.objects.filter(project_id=project_id, queue=ledger.LONG_QUEUE, failed=False).exclude(worker="")
    return running.exclude(handler=JobKind.READ_UPLOAD).exists()


def _unreferred(revisions: Traces) -> Traces:
    """Among those whose run has grown. One that was only read again or given scores is compared with its successor."""
    grown = revisions.filter(current=False, replaced_by__isnull=False, replaced_by__amends=None)
    scored = grown.exclude(status=StoredTrace.Status.PENDING)
    added = StoredFinding.objects.filter(trace=OuterRef("pk"), detector__in=ADDED_BY)
    return scored.filter(*(~Exists(rows) for rows in (added, *_referrers(), *_acts_while_current())))


def _referrers() -> list[QuerySet[Any]]:
    # A many-to-many field is found through its own table.
    links = [
        link
        for link in StoredTrace._meta.get_fields(include_hidden=True)
        if isinstance(link, ForeignObjectRel) and not link.many_to_many
    ]
    return [
        link.related_model._base_manager.filter(**{link.field.name: OuterRef("pk")})
        for link in links
        if link.related_model not in NOT_REFERRERS and link.name != "replaced_by"
    ]


def _acts_while_current() -> list[QuerySet[Any]]:
    """Decisions and notes move on to the latest revision. The one that their author saw stays too."""
    acts = (
        (ChangedTrace.objects.exclude(change__author=None), "trace", "change__created"),
        (Comment.objects.all(), "trace", "created"),
        (Authorship.objects.all(), "finding__trace", "created"),
    )
    run = StoredTrace.objects.filter(project=OuterRef(OuterRef("project")), run=OuterRef(OuterRef("run")))
    period = OuterRef("created"), OuterRef("replaced_by__created")
    return [
        rows.filter(**{f"{trace}__in": run.exclude(run=""), f"{created}__range": period})
        for rows, trace, created in acts
    ]


def _in_a_frame(row: StoredTrace) -> bool:
    frames = Frame.objects.filter(study__project=row.project_id, study__created__gte=row.created)
    return any(row.pk in chain(*strata.values()) for strata in frames.values_list("strata", flat=True))


def _unread(dropped: Traces, project_id: int) -> Traces:
    """An open page, a download or an alert's message may still ask for a revision's findings."""
    lately = UnblindedView.objects.filter(project_id=project_id, created__gte=timezone.now() - READING_TIME)
    opened = lately.filter(trace=OuterRef("pk"))
    exported = lately.filter(trace=None, created__gte=OuterRef("created"))
    to_tell = Match.objects.filter(trace=OuterRef("pk"), delivery__state=Delivery.State.WAITING)
    return dropped.filter(~Exists(opened), ~Exists(exported), ~Exists(to_tell))


def _outgrown_uploads(revisions: Traces) -> QuerySet[Upload]:
    """Those that brought only dropped revisions. A log would otherwise be kept once for each time it was sent."""
    uploads = Upload.objects.filter(pk__in=revisions.filter(dropped=True).values("upload"), all_read=True)
    return uploads.exclude(Exists(StoredTrace.objects.filter(upload=OuterRef("pk"), dropped=False)))
