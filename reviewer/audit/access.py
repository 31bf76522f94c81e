from collections.abc import Collection
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project, blinding_studies, visible_traces
from reviewer.models import Member
from reviewer.models.audits import Audit, AuditRow
from reviewer.models.studies import UnblindedView


def visible_audits(lead: Member) -> QuerySet[Audit]:
    """Any count could betray a trace, so one hidden trace hides the whole audit."""
    audits = Audit.objects.filter(project_id=lead.project_id).select_related("codebook").order_by("-pk")
    if not blinding_studies(lead):
        return audits
    hidden = AuditRow.objects.filter(audit=OuterRef("pk")).exclude(trace__in=visible_traces(lead))
    # What an unfinished audit will cover is not stored yet.
    return audits.filter(~Exists(hidden), Q(finished__isnull=False) | Q(started_by_id=lead.user_id))


def access_audit(user: Any, audit_id: int) -> tuple[Member, Audit]:
    lead = access_project(user, get_object_or_404(Audit.objects.only("project_id"), pk=audit_id).project_id, LEAD)
    audit = visible_audits(lead).filter(pk=audit_id).first()
    if not audit:
        raise PermissionDenied("This audit covers traces that you are labelling blind, so it is hidden for now.")
    return lead, audit


def log_views(lead: Member, trace_ids: Collection[int]) -> None:
    """`log_view` for many traces at once: a page that gives a trace's treatment or class has unblinded it."""
    views = UnblindedView.objects.filter(user_id=lead.user_id, trace_id__in=trace_ids)
    new = set(trace_ids) - set(views.values_list("trace_id", flat=True))
    if new:
        rows = (UnblindedView(project_id=lead.project_id, user_id=lead.user_id, trace_id=pk) for pk in new)
        UnblindedView.objects.bulk_create(rows, ignore_conflicts=True)
