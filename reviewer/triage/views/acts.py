"""Acts of triage from the list and from a trace's own page."""

from typing import Any
from urllib.parse import quote, urlencode

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, retarget

from ingest.models import StoredTrace
from reviewer.access import ANALYST, access_project, access_trace, visible_traces
from reviewer.models import Member
from reviewer.models.triage import Change, State
from reviewer.traces.filters import filtered, findings_like
from reviewer.traces.paging import cursor_at, page_of
from reviewer.traces.query import page_query
from reviewer.traces.rows import rows_of
from reviewer.triage import actions
from reviewer.triage.access import access_change, history, last_change
from reviewer.triage.actions import current, perform
from reviewer.triage.serializers import ActSerializer, ListActSerializer
from reviewer.triage.views.listing import PAGE_SIZE, listing
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


@require_POST
def act_in_list(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    act = valid(ListActSerializer, request.POST)
    unlisted = act["all"] or "grouped" in request.GET
    if unlisted:  # traces that came after the page was drawn are not part of what was chosen
        traces = filtered(member, page_query(request.GET)).filter(pk__lte=act["newest"])
        if "grouped" in request.GET and not act["all"]:
            traces = traces.filter(pk__in=findings_like(member, act["traces"][:PAGE_SIZE]).values("trace_id"))
    else:  # not through the filter, which a trace has left if somebody else has just decided it
        traces = visible_traces(member).filter(pk__in=act["traces"], current=True)
    try:
        perform(member, traces, act, saw_each=act["replace"] or not unlisted)
    except actions.Overwriting as conflict:
        return ask_to_replace(request, act, conflict)
    return render(request, "triage/_changed.html", listing(member, request.GET))


@require_POST
def undo_in_list(request: PageRequest, change_id: int) -> HttpResponse:
    member, change = access_change(request.user, change_id)
    actions.undo(change)
    back = change.reached.order_by("trace_id").values_list("trace_id", flat=True).first()
    return render(request, "triage/_changed.html", listing(member, request.GET) | {"undone": change, "back_to": back})


@require_POST
def act_on_trace(request: PageRequest, trace_id: int) -> HttpResponse:
    member, trace = access_trace(request.user, trace_id)
    traces = current(trace)
    act = valid(ActSerializer, request.POST)
    try:
        change = perform(member, traces, act)
    except actions.Overwriting as conflict:
        return ask_to_replace(request, act, conflict)
    if change.kind != Change.Kind.STATE or change.value == State.OPEN:
        return render(request, "triage/_changed.html", standing(member, trace, request.GET))
    return HttpResponseClientRedirect(_neighbour(request, member, trace, back=False))


@require_POST
def undo_on_trace(request: PageRequest, trace_id: int, change_id: int) -> HttpResponse:
    """Undoing a decision goes back to its trace."""
    member, trace = access_trace(request.user, trace_id)
    _, change = access_change(request.user, change_id)
    actions.undo(change)
    other = change.reached.exclude(trace=trace).first() if change.count == 1 else None
    if other:
        messages.info(request, f"Undone: {change.summary}.")
        return HttpResponseClientRedirect(_trace_url(other.trace_id, _origin(request.GET)))
    return render(request, "triage/_changed.html", standing(member, trace, request.GET) | {"undone": change})


def step(request: PageRequest, trace_id: int, back: bool) -> HttpResponse:
    return redirect(_neighbour(request, *access_trace(request.user, trace_id), back=back))


def standing(member: Member, trace: StoredTrace, parameters: QueryDict) -> dict[str, Any]:
    """The context of `_standing.html`."""
    filters = _origin(parameters).urlencode()
    return {
        "member": member,
        "version": actions.version(member.project_id),
        "row": rows_of([trace])[0],
        "history": list(history(trace.pk)),
        "last_change": last_change(member),
        "filters": filters,
        "origin": quote(filters, safe=""),
    }


def _origin(parameters: QueryDict) -> QueryDict:
    """The view that the analyst came from."""
    return page_query(QueryDict(parameters.get("from", "")))


def _neighbour(request: PageRequest, member: Member, trace: StoredTrace, *, back: bool) -> str:
    origin = _origin(request.GET)
    try:
        selected = filtered(member, origin)
    except Refused:  # the decision is stored by now, and must not look as if it had failed
        return reverse("triage", args=[member.project_id])
    if following := page_of(selected, cursor_at(trace, back=back), 1).traces:
        return _trace_url(following[0].pk, origin)
    messages.info(request, f"That was the {'first' if back else 'last'} trace of this view.")
    return f"{reverse('triage', args=[member.project_id])}?{origin.urlencode()}"


def _trace_url(trace_id: int, origin: QueryDict) -> str:
    return f"{reverse('trace', args=[trace_id])}?{urlencode({'from': origin.urlencode()})}"


def ask_to_replace(request: PageRequest, act: dict[str, Any], conflict: actions.Overwriting) -> HttpResponse:
    """Show the other person's work, with the same act ready to send again."""
    replacing = act | {"version": conflict.theirs.pk, "replace": True}
    again = QueryDict(mutable=True)
    for name, value in replacing.items():
        values = value if isinstance(value, list) else [value]
        again.setlist(name, [str(each) for each in values])
    response = render(request, "triage/_conflict.html", {"conflict": conflict, "again": again})
    response["HX-Reswap"] = "innerHTML settle:0ms"
    return retarget(response, "#triage-conflict")
