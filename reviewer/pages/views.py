from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from reviewer import access
from reviewer.access import ANALYST, LEAD
from reviewer.clearing.actions import failing_clearings
from reviewer.gate.views import waiting_context
from reviewer.models.gate import Decision
from reviewer.models.judge import JudgeEndpoint
from reviewer.results.latest import figures_of
from reviewer.studies.actions.design import progress_of
from reviewer.studies.actions.upkeep import has_labels
from reviewer.studies.exposure import describe
from reviewer.timeline.page import asks_for_part, render_with_notes
from reviewer.timeline.verdict import Verdict
from reviewer.triage.actions import assignable
from reviewer.triage.sight import sight
from reviewer.triage.views.acts import standing
from reviewer.triage.views.listing import list_with_controls
from reviewer.web.http import PageRequest


def triage(request: PageRequest, project_id: int) -> HttpResponse:
    member = access.access_project(request.user, project_id, ANALYST)
    context = list_with_controls(member, request.GET)
    context["blinding"] = access.blinding_studies(member)
    context["failing_clearings"] = failing_clearings(member)
    context["waiting"] = waiting_context(member)
    return render(request, "triage/triage.html", context)


def trace(request: PageRequest, trace_id: int) -> HttpResponse:
    if asks_for_part(request) or "skipped" in request.GET:
        member, stored = access.access_trace(request.user, trace_id)
    else:
        member, stored = access.access_linked_trace(request.user, trace_id)
    if stored.pk != trace_id:
        messages.info(request, "The run has grown since that link was made. This is its latest version.")
        return redirect(reverse("trace", args=[stored.pk], query=request.GET))
    context: dict[str, Any] = {"member": member, "stored": stored}
    if not asks_for_part(request):  # a part of the timeline comes without the triage panel
        context["sight"] = sight(member)
        context |= standing(member, stored, request.GET)
        context["people"] = assignable(member.project_id)
        context["call"] = Decision.objects.select_related("answer__author").filter(trace=stored).first()
    verdict = Verdict(member, stored)
    if request.GET.get("skipped") == "count":
        return render(request, "timeline/_skipped_count.html", {"count": sum(map(len, verdict.skipped().values()))})
    if "skipped" in request.GET:  # it parses every command of the trace, so the page does not wait for it
        return render(request, "timeline/_skipped.html", {"skipped": verdict.skipped()})
    return render_with_notes(request, "timeline/trace.html", context | {"verdict": verdict}, verdict.notes)


def study(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access.access_study_even_if_starting(request.user, study_id, LEAD)
    polling = request.htmx.trigger == "starting"
    if not study.started:
        template = "studies/_starting.html" if polling else "studies/starting.html"
        return render(request, template, {"member": lead, "study": study, "progress": progress_of(study)})
    if polling:
        return HttpResponseClientRefresh()
    blinded = access.is_blinded(request.user, study)
    context: dict[str, Any] = {"member": lead, "study": study, "blinded": blinded, "judge": JudgeEndpoint.current()}
    if not blinded:
        access.log_view(lead, study=study)  # a look at the figures counts as exposure
        context["figures"] = figures_of(study)
    places = list(study.pool.select_related("user").order_by("pk"))
    context |= {
        "done": sum(place.labelled for place in places),
        "pool": [(place, describe(place.exposure)) for place in places],
        "reviewers_lacking": max(0, study.seats - sum(not place.removed for place in places)),
        "deletable": not has_labels(study),
        "mine": any(place.user_id == lead.user_id and not place.removed for place in places),
        "others": lead.project.members.exclude(user__pools__study=study).select_related("user").order_by("pk"),
    }
    return render(request, "studies/study.html", context)
