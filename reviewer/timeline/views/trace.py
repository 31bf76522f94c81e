from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.serializers import Serializer

from ingest.models import StoredTrace
from reviewer.access import access_trace
from reviewer.timeline import actions
from reviewer.timeline.access import access_added_finding, access_comment
from reviewer.timeline.page import render_with_notes
from reviewer.timeline.serializers import NewCommentSerializer, NewFindingSerializer
from reviewer.timeline.verdict import Verdict
from reviewer.timeline.window import number
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest


def trace(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    verdict = Verdict(member, stored)
    if "skipped" in request.GET:  # it parses every command of the trace, so the page does not wait for it
        return render(request, "timeline/_skipped.html", {"skipped": verdict.skipped()})
    context = {"member": member, "stored": stored, "verdict": verdict}
    return render_with_notes(request, "timeline/trace.html", context, verdict.notes)


@require_POST
def add_finding(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    actions.add_finding(member, stored, **_posted(request, stored, NewFindingSerializer))
    return HttpResponseClientRefresh()


@require_POST
def add_comment(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    actions.add_comment(member, stored, **_posted(request, stored, NewCommentSerializer))
    return HttpResponseClientRefresh()


@require_POST
def remove_finding(request: PageRequest, finding_id: int) -> HttpResponse:
    actions.remove_finding(access_added_finding(request.user, finding_id))
    return HttpResponseClientRefresh()


@require_POST
def remove_comment(request: PageRequest, comment_id: int) -> HttpResponse:
    access_comment(request.user, comment_id).delete()
    return HttpResponseClientRefresh()


def _posted(request: PageRequest, stored: StoredTrace, shape: type[Serializer]) -> dict[str, Any]:
    place = (number(request.POST, name) for name in ("field", "start", "stop"))
    evidence = actions.selected(stored, request.POST.get("card", ""), *place)
    checked = shape(data=request.POST.dict() | {"evidence": evidence})
    if not checked.is_valid():
        name, problems = next(iter(checked.errors.items()))
        raise Refused("That text cannot be cited." if name == "evidence" else f"{name.capitalize()}: {problems[0]}")
    return checked.validated_data
