"""How far a project had got when somebody looked at it. An act sends that back, and reaches nothing later."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet

from ingest.models import StoredTrace
from reviewer.access import blinding_studies, visible_traces
from reviewer.models import Member
from reviewer.models.triage import Change
from reviewer.traces.filters import flagging_findings
from scoring.models import StoredFinding


def sight(member: Member) -> dict[str, int]:
    """Read it before what is shown, so that nothing passes for seen that was not."""
    # The server's newest ids are quickest to find, but they would count what a blind hides.
    traces = StoredTrace.objects.all()
    findings = StoredFinding.objects.all()
    if blinding_studies(member):
        traces = visible_traces(member)
        findings = findings.filter(trace__in=traces)
    return {
        "version": version(member.project_id),
        "newest": traces.aggregate(id=Max("pk", default=0))["id"],
        "newest_finding": findings.aggregate(id=Max("pk", default=0))["id"],
    }


def version(project_id: int) -> int:
    return Change.objects.filter(project_id=project_id).aggregate(id=Max("pk", default=0))["id"]


def as_seen(member: Member, traces: QuerySet[StoredTrace], act: Mapping[str, Any]) -> QuerySet[StoredTrace]:
    """Without those that have come, grown or been flagged anew since the act's author looked."""
    traces = traces.filter(current=True)
    if "newest" in act:
        traces = traces.filter(pk__lte=act["newest"])
    if "newest_finding" in act:
        unseen = flagging_findings().filter(trace_id=OuterRef("pk"), pk__gt=act["newest_finding"])
        traces = traces.exclude(Exists(unseen.exclude(authorship__author=member.user)))
    return traces
