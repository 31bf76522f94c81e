from typing import Any

from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.models import StoredTrace
from reviewer.access import ANALYST, access_linked_trace, access_project, access_trace, name_after_files
from reviewer.models import Member
from reviewer.traces import counts, rows
from reviewer.traces.fields import ROW_FIELDS, fields_named, table_of
from reviewer.traces.filters import GROUP_KEY, filtered
from reviewer.traces.jobs import catching_up
from reviewer.traces.paging import page_of
from reviewer.traces.query import read
from reviewer.traces.serializers import CountQuery, TraceQuery
from reviewer.traces.sorting import sort_of
from reviewer.triage import actions
from reviewer.triage.access import access_change, access_saved_view, history
from reviewer.triage.actions import current, perform, save_view
from reviewer.triage.serializers import (
    ActSerializer,
    BulkActSerializer,
    ChangeSerializer,
    FindingGroupSerializer,
    SavedViewSerializer,
    StandingSerializer,
    TracePageSerializer,
    ValueCountsSerializer,
)
from reviewer.triage.sight import sight
from reviewer.web.absolute import absolute_url
from reviewer.web.validation import valid

PAGE_SIZE = 100


@extend_schema(parameters=[TraceQuery, OpenApiParameter("cursor")], responses=TracePageSerializer)
@api_view(["GET"])
def traces(request: Request, project_id: int) -> Response:
    """A project's traces, worst first or by `sort`."""
    member = access_project(request.user, project_id, ANALYST)
    answer = sight(member) | {"catching_up": catching_up(project_id)}
    sort = sort_of(member, request.GET)
    page = page_of(filtered(member, request.GET), request.GET.get("cursor"), PAGE_SIZE, sort)
    name_after_files(member, page.traces)
    query = request.GET.copy()
    query["cursor"] = page.next or ""
    following = page.next and absolute_url(request, f"{request.path}?{query.urlencode()}")
    data = TracePageSerializer({"results": rows.rows_of(page.traces), "next": following, **answer}).data
    _add_columns(member, request.GET, data["results"])
    return Response(data)


def _add_columns(member: Member, query: QueryDict, results: list[dict[str, Any]]) -> None:
    names = [name for name in read(query).get("column", ()) if name not in ROW_FIELDS]
    if not names:
        return
    listed = StoredTrace.objects.filter(pk__in=[row["id"] for row in results])
    table = table_of(listed, fields_named(member, names))
    for row in results:
        row.update(zip(names, table.get(row["id"], ()), strict=False))


@extend_schema(parameters=[TraceQuery, CountQuery], responses=ValueCountsSerializer)
@api_view(["GET"])
def value_counts(request: Request, project_id: int) -> Response:
    """The commonest values of one filter, among the traces that the others select."""
    member = access_project(request.user, project_id, ANALYST)
    return Response(counts.value_counts(member, request.GET, **valid(CountQuery, request.GET)))


@extend_schema(parameters=[TraceQuery], responses=FindingGroupSerializer(many=True))
@api_view(["GET"])
def groups(request: Request, project_id: int) -> Response:
    """The worst 10,000 flagged traces, grouped by the finding that they are listed under."""
    member = access_project(request.user, project_id, ANALYST)
    found = rows.groups(filtered(member, request.GET)).annotate(key=GROUP_KEY)
    return Response(FindingGroupSerializer(found, many=True).data)


@extend_schema(methods=["GET"], responses=StandingSerializer)
@extend_schema(methods=["POST"], request=ActSerializer, responses={201: ChangeSerializer})
@api_view(["GET", "POST"])
def standing(request: Request, trace_id: int) -> Response:
    """Read or change where one trace stands. Answers 409 rather than replace work that the caller has not seen."""
    if request.method == "POST":
        member, trace = access_trace(request.user, trace_id)
        change = perform(member, current(trace), valid(ActSerializer, request.data))
        return Response(ChangeSerializer(change).data, 201)
    member, trace = access_linked_trace(request.user, trace_id)
    seen = sight(member)
    row = rows.rows_of([trace])[0]
    return Response(StandingSerializer({**seen, "row": row, "history": history(trace.pk)}).data)


@extend_schema(parameters=[TraceQuery], request=BulkActSerializer, responses={201: ChangeSerializer})
@api_view(["POST"])
def act(request: Request, project_id: int) -> Response:
    """Decide, assign or tag the listed traces, or all that the query string selects."""
    member = access_project(request.user, project_id, ANALYST)
    given = valid(BulkActSerializer, request.data)
    selected = filtered(member, request.GET)
    chosen = selected.filter(pk__in=given["traces"]) if given.get("traces") else selected
    return Response(ChangeSerializer(perform(member, chosen, given)).data, 201)


@extend_schema(request=None, responses=ChangeSerializer)
@api_view(["POST"])
def undo(request: Request, change_id: int) -> Response:
    """Take a change back. Whatever was done to its traces since still stands."""
    _, change = access_change(request.user, change_id)
    actions.undo(change)
    return Response(ChangeSerializer(change).data)


@extend_schema(methods=["GET"], responses=SavedViewSerializer(many=True))
@extend_schema(methods=["POST"], request=SavedViewSerializer, responses={201: SavedViewSerializer})
@api_view(["GET", "POST"])
def saved_views(request: Request, project_id: int) -> Response:
    """List the project's saved views, or save one."""
    member = access_project(request.user, project_id, ANALYST)
    if request.method == "POST":
        return Response(SavedViewSerializer(save_view(member, **valid(SavedViewSerializer, request.data))).data, 201)
    return Response(SavedViewSerializer(member.project.saved_views.all(), many=True).data)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def delete_view(request: Request, view_id: int) -> Response:
    """Delete a saved view."""
    access_saved_view(request.user, view_id)[1].delete()
    return Response(status=204)
