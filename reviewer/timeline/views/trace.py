from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from ingest.models import StoredTrace
from reviewer.access import access_trace
from reviewer.timeline import actions
from reviewer.timeline.access import access_added_finding, access_comment
from reviewer.timeline.serializers import (
    CommentTextSerializer,
    PageFindingSerializer,
    SelectionSerializer,
    SpanSerializer,
)
from reviewer.web.errors import Invalid, Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


@require_POST
def add_finding(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    evidence = _selected(request, stored)
    added = actions.add_finding(member, stored, evidence=evidence, **valid(PageFindingSerializer, request.POST))
    return _show_saved(request, stored, added.trace_id)


@require_POST
def add_comment(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    evidence = _selected(request, stored)
    added = actions.add_comment(member, stored, evidence=evidence, **valid(CommentTextSerializer, request.POST))
    return _show_saved(request, stored, added.trace_id)


@require_POST
def remove_finding(request: PageRequest, finding_id: int) -> HttpResponse:
    actions.remove_finding(access_added_finding(request.user, finding_id))
    return HttpResponseClientRefresh()


@require_POST
def remove_comment(request: PageRequest, comment_id: int) -> HttpResponse:
    access_comment(request.user, comment_id).delete()
    return HttpResponseClientRefresh()


def _show_saved(request: PageRequest, stored: StoredTrace, saved_on: int) -> HttpResponse:
    if saved_on == stored.pk:
        return HttpResponseClientRefresh()
    messages.info(request, "The trace has changed, so what you wrote is on its latest version, shown here.")
    view = urlencode({"from": request.GET.get("from", "")})
    return HttpResponseClientRedirect(f"{reverse('trace', args=[saved_on])}?{view}")


def _selected(request: PageRequest, stored: StoredTrace) -> actions.Evidence:
    evidence = actions.selected(stored, **valid(SelectionSerializer, request.POST))
    try:
        return [valid(SpanSerializer, span) for span in evidence]
    except Invalid as error:  # the person chose some text, and never saw its pointer
        raise Refused("That text cannot be cited.") from error
