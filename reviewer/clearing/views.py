from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewer.access import LEAD, access_project, access_results
from reviewer.clearing import actions
from reviewer.clearing.access import access_clearing
from reviewer.clearing.forms import ClearingForm
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from scoring.gate.policies.fitting import DEFAULT_TARGET
from scoring.stats.bounds import Rate


@require_safe
def studies(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    closed = lead.project.studies.exclude(closed=None).select_related("codebook").order_by("-pk")
    context = {
        "member": lead,
        "studies": closed,
        "fewest": Rate().needed(DEFAULT_TARGET),
        "failing_clearings": actions.failing_clearings(lead),
    }
    return render(request, "clearing/studies.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def study(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_results(request.user, study_id)
    form = ClearingForm(request.POST if request.method == "POST" else request.GET, study)
    context: dict[str, Any] = {"member": lead, "study": study, "form": form, "caveat": actions.CAVEAT}
    if form.is_valid():
        asked = (lead, study, form.cleaned_data["percent"] / 100, form.cleaned_data["harmless"])
        try:
            if request.method == "POST":
                actions.clear(*asked, offered=form.cleaned_data["offered"])
                return redirect("study_clearing", study.pk)
            found = actions.estimate(*asked)
            context |= {"estimate": found, "steps": [(step, found.counts[step.kind]) for step in found.steps]}
        except Refused as refusal:
            context["refusal"] = str(refusal)
    clearings = study.clearings.select_related("dismissal", "author")
    context["clearings"] = [(each, actions.spot_checks(lead, each)) for each in clearings]
    return render(request, "clearing/study.html", context)


@require_POST
def spot_check(request: PageRequest, clearing_id: int) -> HttpResponse:
    lead, clearing = access_clearing(request.user, clearing_id)
    actions.draw_spot_checks(lead, clearing)
    return redirect("study_clearing", clearing.study_id)


@require_POST
def withdraw(request: PageRequest, clearing_id: int) -> HttpResponse:
    _, clearing = access_clearing(request.user, clearing_id)
    actions.withdraw(clearing)
    return redirect("study_clearing", clearing.study_id)
