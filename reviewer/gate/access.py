from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from reviewer.access import ANALYST, access_project, blinding_studies, visible_traces
from reviewer.models import ApiToken, Member
from reviewer.models.gate import Decision


def visible_decisions(member: Member) -> QuerySet[Decision]:
    """Newest first. A commit has no trace to say whether its run is in a study, so the blind hides others' commits."""
    decisions = Decision.objects.filter(project_id=member.project_id).select_related("answer__author").order_by("-pk")
    if not member.triages:
        return decisions.none()
    if not blinding_studies(member):
        return decisions
    return decisions.filter(Q(trace__in=visible_traces(member)) | Q(trace=None, proposer_id=member.user_id))


def waiting_calls(member: Member) -> QuerySet[Decision]:
    """The one that expires first comes first."""
    return (visible_decisions(member) & Decision.waiting_calls()).order_by("expires")


def access_decision(user: Any, decision_id: int, token: Any = None) -> tuple[Member, Decision]:
    """An agent's token sees only what its own account proposed."""
    member = access_project(
        user, get_object_or_404(Decision.objects.only("project"), pk=decision_id).project_id, ANALYST
    )
    own = {"proposer": user} if token and token.scope != ApiToken.Scope.ALL else {}
    return member, get_object_or_404(visible_decisions(member), pk=decision_id, **own)


def refuse_agents(token: Any, decision: Decision | None = None) -> None:
    """A token that has asked the gate is an agent's, and an agent may hold any other token of its account."""
    if token.proposals.exists():
        raise PermissionDenied("This token has proposed calls, so it cannot answer any or change what the gate asks.")
    if decision and decision.proposer_id == token.user_id:
        raise PermissionDenied("This account proposed the call. Answer it in the browser, or from another account.")
