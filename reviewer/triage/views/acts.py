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
from reviewer.models.gate import Decision
from reviewer.models.triage import Change, State
from reviewer.timeline.revisions import latest_revision
from reviewer.traces.filters import filtered, findings_in_groups
from reviewer.traces.paging import cursor_at, page_of
from reviewer.traces.query import page_query
from reviewer.traces.rows import grouped_findings, rows_of
from reviewer.traces.sorting import sort_of
from reviewer.triage import actions
from reviewer.triage.access import access_change, history, last_change
from reviewer.triage.actions import current, perform
from reviewer.triage.serializers import ActSerializer, ListActSerializer
from reviewer.triage.sight import as_seen
from reviewer.triage.views.listing import listing
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


@require_POST
def act_in_list(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    act = valid(ListActSerializer, request.POST)
    unlisted = act["all"] or "grouped" in request.GET
    if unlisted:
        traces = _chosen_from_view(member, request.GET, act)
    else:  # not through the filter, which a trace has left if somebody else has just decided it
        traces = visible_traces(member).filter(pk__in=act.get("traces", []))
    try:
        left_out = actions.perform_counted(member, traces, act, saw_each=act["replace"] or not unlisted)
    except actions.Overwriting as conflict:
        return ask_to_replace(request, act, conflict)
    context = listing(member, request.GET) | {"left_out": left_out}
    if "state" in act:
        context["unanswered"] = (
            Decision.waiting_calls().filter(trace__triage_history__change=context["last_change"]).count()
        )
    return render(request, "triage/_changed.html", context)


def _chosen_from_view(member: Member, parameters: QueryDict, act: dict[str, Any]) -> actions.Traces:
    traces = filtered(member, page_query(parameters))
    if "grouped" not in parameters:
        return traces
    findings = grouped_findings(as_seen(member, traces, act))
    if not act["all"]:
        findings &= findings_in_groups(act.get("groups", []))
    return visible_traces(member).filter(pk__in=findings.values("trace_id"))


@require_POST
def undo_in_list(request: PageRequest, change_id: int) -> HttpResponse:
    member, change = access_change(request.user, change_id)
    actions.undo(change)
    back = change.reached.order_by("trace_id").values_list("trace_id", flat=True).first()
    return render(request, "triage/_changed.html", listing(member, request.GET) | {"undone": change, "back_to": back})


@require_POST
def act_on_trace(request: PageRequest, trace_id: int) -> HttpResponse:
    member, trace = access_trace(request.user, trace_id)
    act = valid(ActSerializer, request.POST)
    try:
        change = perform(member, current(trace), act)
    except actions.Outdated as outdated:
        messages.warning(request, str(outdated))
        afresh = _trace_url(latest_revision(trace).pk, _origin(request.GET))
        return HttpResponseClientRedirect(afresh, status=outdated.status)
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
        sort = sort_of(member, origin)
    except Refused:  # the decision is stored by now, and must not look as if it had failed
        return reverse("triage", args=[member.project_id])
    if following := page_of(selected, cursor_at(trace, sort, back=back), 1, sort).traces:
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
