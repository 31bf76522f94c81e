"""A lead's pages: design a study, change its pool, and close it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewer import access
from reviewer.access import ANYONE, LEAD
from reviewer.codebooks.actions import Leaky, suggested
from reviewer.studies.access import visible_studies
from reviewer.studies.actions import design, pool
from reviewer.studies.design import new_seed
from reviewer.studies.draw import ABOUT_FINDINGS
from reviewer.studies.forms import CloseForm, StudyForm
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
    codebook = request.POST.get("codebook") or request.GET.get("codebook") or suggested(lead.project, traces)
    form = StudyForm(request.POST or None, lead.project, {"seed": new_seed(), "codebook": codebook})
    context: dict[str, Any] = {"member": lead, "form": form, "count": traces.count(), "query": query}
    context["leaves_out_unflagged"] = any(name in query for name in (*ABOUT_FINDINGS, "flagged"))
    if form.is_valid():
        try:
            draw = design.preview(lead, traces, form.design(query.urlencode()))
            context["draw"] = draw.record()
            warned = form.cleaned_data["warned"]
            if not form.only_previews and all(leak.path in warned for leak in draw.leaks):
                return redirect("study", design.start_drawn(lead, draw, wait=False).pk)
        except Leaky as refusal:
            form.add_error("override", str(refusal))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "studies/new.html", context | {"blinding": access.blinding_studies(lead)})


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
    lead, study = access.access_study(request.user, study_id, LEAD)
    missing = design.missing_labels(study)
    if missing["labels"] and not study.closed and not CloseForm(request.POST).is_valid():
        return render(request, "studies/close.html", {"member": lead, "study": study, "missing": missing})
    design.close_study(study)
    return redirect("study", study_id)
