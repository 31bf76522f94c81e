"""A lead's pages: design a study, watch it, and close it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewer import access
from reviewer.access import ANYONE, LEAD
from reviewer.codebooks.actions import Leaky
from reviewer.studies.access import visible_studies
from reviewer.studies.actions import design, pool
from reviewer.studies.design import new_seed
from reviewer.studies.draw import ABOUT_FINDINGS
from reviewer.studies.exposure import describe
from reviewer.studies.forms import StudyForm
from reviewer.studies.serializers import ReviewerSerializer
from reviewer.traces.filters import filtered
from reviewer.traces.query import only_filters
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


def studies(request: PageRequest, project_id: int) -> HttpResponse:
    member = access.access_project(request.user, project_id, ANYONE)
    return render(request, "studies/studies.html", {"member": member, "studies": visible_studies(member)})


def new_study(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access.access_project(request.user, project_id, LEAD)
    query = only_filters(request.GET)
    traces = filtered(lead, query)
    form = StudyForm(request.POST or None, lead.project, {"seed": new_seed(), "codebook": request.GET.get("codebook")})
    context: dict[str, Any] = {"member": lead, "form": form, "count": traces.count(), "query": query}
    context["leaves_out_unflagged"] = any(name in query for name in (*ABOUT_FINDINGS, "flagged"))
    if form.is_valid():
        try:
            draw = design.preview(lead, traces, form.design(query.urlencode()))
            context["draw"] = draw.record()
            warned = form.cleaned_data["warned"]
            if not form.only_previews and all(leak.path in warned for leak in draw.leaks):
                return redirect("study", design.start_drawn(lead, draw).pk)
        except Leaky as refusal:
            form.add_error("override", str(refusal))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "studies/new.html", context)


def study(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access.access_study(request.user, study_id, LEAD)
    blinded = access.is_blinded(request.user, study)
    if not blinded:
        access.log_view(lead, study=study)
    places = list(study.pool.select_related("user").order_by("pk"))
    context = {
        "member": lead,
        "study": study,
        "blinded": blinded,
        "done": sum(place.labelled for place in places),
        "pool": [(place, describe(place.exposure)) for place in places],
        "mine": any(place.user_id == lead.user_id and not place.removed for place in places),
        "others": lead.project.members.exclude(user__pools__study=study).select_related("user").order_by("pk"),
    }
    return render(request, "studies/study.html", context)


@require_POST
def add_reviewer(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access.access_study(request.user, study_id, LEAD)
    username = valid(ReviewerSerializer, request.POST)["user"]["username"]
    [member] = pool.members_named(lead.project, [username])
    pool.add_reviewer(study, member)
    return redirect("study", study_id)


@require_POST
def remove_reviewer(request: PageRequest, study_id: int, user_id: int) -> HttpResponse:
    _, study = access.access_study(request.user, study_id, LEAD)
    pool.remove_reviewer(get_object_or_404(study.pool, user=user_id))
    return redirect("study", study_id)


@require_POST
def close_study(request: PageRequest, study_id: int) -> HttpResponse:
    design.close_study(access.access_study(request.user, study_id, LEAD)[1])
    return redirect("study", study_id)
