from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, retarget

from reviewer.access import ANALYST, LEAD, access_project, blinding_studies
from reviewer.accounts.tokens import issue_token
from reviewer.gate import actions
from reviewer.gate.access import access_decision, waiting_calls
from reviewer.gate.log import log_page
from reviewer.gate.policies.forms import PolicyForm
from reviewer.gate.serializers import DecisionQuery, GateWaitSerializer, PageRequirementSerializer
from reviewer.models import ApiToken, Member
from reviewer.triage.actions import Overwriting
from reviewer.triage.serializers import ActSerializer
from reviewer.triage.views.acts import ask_to_replace
from reviewer.web.absolute import absolute_url
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

TABS = {"": "All", "defer": "Waiting", "block": "Blocked", "commit": "Committed"}
OUTCOMES: dict[Any, str] = {state: outcome for outcome, state in actions.STATES.items()}
WAITING_SHOWN = 5


def gate(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, LEAD)
    query = valid(DecisionQuery, request.GET)
    rows, before = log_page(member, **query)
    too_wide = ApiToken.objects.filter(scope=ApiToken.Scope.ALL, pk__in={row.token_id for row in rows})
    context = {
        "member": member,
        "blinding": blinding_studies(member),
        "policy_form": PolicyForm(),
        "decisions": rows,
        "before": before,
        "tabs": TABS,
        "chosen": query.get("decision", ""),
        "too_wide": too_wide.select_related("user"),
        "server": absolute_url(request, "/").rstrip("/"),
    }
    return render(request, "gate/gate.html", context | actions.described_setup(project_id))


@require_POST
def require(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, LEAD)
    wanted = valid(PageRequirementSerializer, request.POST)
    removing = wanted.pop("remove")
    if not (wanted["full_guard"] or wanted["lineages"] or removing):
        raise Refused("Ask for a full guard, a number of sources, or both.")
    actions.require(project_id, **wanted)
    return render(request, "gate/_requirements.html", {"member": member} | actions.described_setup(project_id))


@require_POST
def set_wait(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, LEAD)
    actions.set_wait(project_id, **valid(GateWaitSerializer, request.POST))
    context = {"member": member, "saved": True} | actions.described_setup(project_id)
    return render(request, "gate/_requirements.html", context)


@require_POST
def agent_token(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, LEAD)
    key = issue_token(request.user, "agent", ApiToken.Scope.GATE, member.project)
    return render(request, "gate/_token.html", {"key": key})


def waiting(request: PageRequest, project_id: int) -> HttpResponse:
    return render(request, "gate/_waiting.html", waiting_context(access_project(request.user, project_id, ANALYST)))


def waiting_context(member: Member) -> dict[str, Any]:
    calls = waiting_calls(member)
    first = list(calls[:WAITING_SHOWN])
    return {"member": member, "calls": first, "count": calls.count() if len(first) == WAITING_SHOWN else len(first)}


@require_POST
def answer(request: PageRequest, decision_id: int) -> HttpResponse:
    member, call = access_decision(request.user, decision_id)
    act = valid(ActSerializer, request.POST)
    if call.trace_id is None:
        raise actions.Settled(call)
    if act.get("state") not in OUTCOMES:
        raise Refused("A waiting call is either approved or blocked.")
    try:
        call = actions.answer(member, call, OUTCOMES[act["state"]], act["note"], act.get("version"))
    except Overwriting as conflict:
        return ask_to_replace(request, act, conflict)
    except actions.Settled as conflict:
        dialog = render(request, "gate/_conflict.html", {"call": conflict.decision})
        dialog["HX-Reswap"] = "innerHTML settle:0ms"
        return retarget(dialog, "#triage-conflict")
    messages.success(request, f"You {'approved' if call.outcome == 'commit' else 'blocked'} the call to {call.tool}.")
    # Not straight to the next waiting call, which a second press of the key would then answer unseen.
    return HttpResponseClientRedirect(reverse("triage", args=[member.project_id]))
