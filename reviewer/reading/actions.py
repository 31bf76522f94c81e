"""Have stored traces read again, and say what that changed."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.locks import lock_for_storing
from ingest.models import Job
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.reading import Rereading, RereadTrace


@transaction.atomic
def read_again(lead: Member) -> Rereading:
    """Asking while it is under way changes nothing."""
    project = lock_for_storing(lead.project_id)
    earlier = latest_rereading(lead)
    if earlier and earlier.state == "running":
        return earlier
    if earlier:
        Job.objects.filter(project=project, handler=JobKind.READ_AGAIN).delete()
        earlier.delete()
    job = ledger.enqueue(JobKind.READ_AGAIN, project.pk, queue=ledger.LONG_QUEUE)
    return Rereading.objects.create(project=project, job=job.pk, total=project.traces.filter(current=True).count())


def latest_rereading(lead: Member) -> Rereading | None:
    return Rereading.objects.filter(project_id=lead.project_id).first()


def reported(lead: Member, rereading: Rereading) -> QuerySet[RereadTrace]:
    """Those that could not be read come first. Traces behind a blind are read again too, but not reported."""
    rows = rereading.traces.filter(trace__in=visible_traces(lead))
    return rows.select_related("trace").order_by("-error", "pk")


def totals(rows: QuerySet[RereadTrace]) -> dict[str, Any]:
    return rows.aggregate(changed=Count("pk", filter=Q(error="")), unreadable=Count("pk", filter=~Q(error="")))
