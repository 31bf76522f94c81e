"""The triage list, and the parts of it that load by themselves."""

from typing import Any
from urllib.parse import quote

from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from ingest.summaries import summarising
from reviewer.access import ANALYST, access_project, name_after_files
from reviewer.models import Member
from reviewer.models.triage import State
from reviewer.traces import counts, rows, search
from reviewer.traces.filters import filtered
from reviewer.traces.jobs import catching_up
from reviewer.traces.paging import page_of
from reviewer.traces.query import changed, page_query
from reviewer.traces.serializers import ANY_STATE, ME, CountQuery
from reviewer.traces.sorting import sort_of
from reviewer.traces.terms import terms
from reviewer.traces.visits import note_visit
from reviewer.triage import actions, menus
from reviewer.triage.access import access_saved_view, last_change
from reviewer.triage.columns import columns_of, fill_cells
from reviewer.triage.serializers import SavedViewSerializer
from reviewer.triage.sight import sight
from reviewer.triage.views import field_menus
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

PAGE_SIZE = 30
TABS = {**dict(State.choices), ANY_STATE: "All"}
BUILT_IN_VIEWS = {
    "Flagged and open": "state=open&flagged=true",
    "New since my last visit": "state=open&new=true",
    "Assigned to me": f"state=open&state=escalated&assignee={ME}",
    "A detector failed": "errored=true",
}


def list_with_controls(member: Member, parameters: QueryDict) -> dict[str, Any]:
    """Triage's own part of the context of `triage.html`."""
    context = listing(member, parameters)
    query = context["query"]
    return context | {
        "tabs": _tabs(query),
        "chips": menus.chips(member, query),
        "exclusion": menus.exclusion(query),
        "menus": menus.MENUS,
        "besides_search": changed(query, q=None, state=query.getlist("state") if parameters else None),
        "people": actions.assignable(member.project_id),
    }


def listing(member: Member, parameters: QueryDict) -> dict[str, Any]:
    """The context of `_list.html`."""
    query = page_query(parameters)
    grouped = "grouped" in parameters
    context: dict[str, Any] = {"sight": sight(member)}
    selected = filtered(member, query)
    if grouped:
        found = list(rows.groups(selected))
        groups = Paginator(found, PAGE_SIZE).get_page(parameters.get("page"))
        shown = rows.group_rows(list(groups))
        context["previous"] = groups.has_previous() and f"grouped=1&page={groups.previous_page_number()}"
        context["next"] = groups.has_next() and f"grouped=1&page={groups.next_page_number()}"
        context["total"] = sum(group["count"] for group in found)
        context["sampled"] = context["total"] >= counts.LIMIT
    else:
        sort = sort_of(member, query)
        page = page_of(selected, parameters.get("cursor"), PAGE_SIZE, sort)
        if not page.traces and "cursor" in parameters:  # this page has been cleared, but an earlier one may not be
            page = page_of(selected, None, PAGE_SIZE, sort)
        shown = rows.rows_of(page.traces)
        context["columns"] = columns_of(member, query)
        fill_cells(member, shown, context["columns"])
        context["previous"] = page.previous and f"cursor={page.previous}"
        context["next"] = page.next and f"cursor={page.next}"
        context["total"] = counts.bounded(selected) if page.previous or page.next else len(shown)
    rows.drop_shared_opening(shown)
    name_after_files(member, [row.trace for row in shown])
    if wanted := [term for term in terms(query.get("q", "")) if not term.excluded]:
        excerpts = search.excerpts([row.trace.pk for row in shown], wanted[0])
        for row in shown:
            row.excerpt = excerpts.get(row.trace.pk)
    return context | {
        "member": member,
        "query": query,
        "filters": query.urlencode(),
        "origin": quote(query.urlencode(), safe=""),
        "grouped": grouped,
        "counted": context["total"] <= counts.LIMIT,
        "rows": shown,
        "last_change": last_change(member),
        "catching_up": _may_miss_traces(member, query),
    }


def _may_miss_traces(member: Member, query: QueryDict) -> bool:
    if any(name in query for name in ("q", "tool", "meta")):
        return catching_up(member.project_id)
    return "where" in query and summarising(member.project)  # as when another outcome has been named


@require_POST
def tabs(request: PageRequest, project_id: int) -> HttpResponse:
    """The counts of the page's view. Asking for them counts as a visit, so that the page itself never writes."""
    member = access_project(request.user, project_id, ANALYST)
    query = page_query(request.GET)
    by_state = counts.state_counts(member, query)
    by_state[ANY_STATE] = sum(by_state.values())
    news = changed(query, new="true")
    context = {"tabs": _tabs(query, by_state), "grouped": "grouped" in request.GET, "news_query": news.urlencode()}
    if note_visit(member) and "new" not in query:
        context["news"] = counts.bounded(filtered(member, news))
    return render(request, "triage/_tabs.html", context)


def menu(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    query = page_query(request.GET)
    name = request.GET.get("by")
    context: dict[str, Any] = {
        "member": member,
        "name": name,
        "filters": query.urlencode(),
        "grouped": "grouped" in request.GET,
    }
    if name == "view":
        context["this_view"] = context["filters"] + "&grouped=1" * context["grouped"]
        context |= {"built_in": BUILT_IN_VIEWS, "saved": member.project.saved_views.all()}
        return render(request, "triage/_views.html", context)
    if name == "where":
        return field_menus.condition_menu(request, member, query, context)
    if name == "column":
        return field_menus.column_menu(request, member, query, context)
    if name == "date":
        return render(request, "triage/_menu.html", context | menus.date_menu(member, query))
    asked = valid(CountQuery, request.GET)
    context |= menus.value_menu(member, query, asked["by"], asked["find"], exact=asked["exact"])
    context["catching_up"] = name in ("tool", "meta") and catching_up(project_id)
    return render(request, "triage/_menu.html", context | {"find": asked["find"]})


def tag_names(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    return render(request, "triage/_tag_names.html", counts.value_counts(member, QueryDict(), "tag"))


@require_POST
def save(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    view = actions.save_view(member, **valid(SavedViewSerializer, request.POST))
    return HttpResponseClientRedirect(f"{reverse('triage', args=[project_id])}?{view.query}")


@require_POST
def delete_view(request: PageRequest, view_id: int) -> HttpResponse:
    access_saved_view(request.user, view_id)[1].delete()
    return HttpResponse()


def _tabs(query: QueryDict, by_state: dict[str, int] | None = None) -> list[menus.Option]:
    chosen = query.getlist("state") or [ANY_STATE]
    return [
        menus.Option(label, changed(query, state=state).urlencode(), (by_state or {}).get(state), state in chosen)
        for state, label in TABS.items()
    ]
