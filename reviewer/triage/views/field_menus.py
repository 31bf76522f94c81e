"""The two menus in which a field is named: one adds a condition, and one chooses the columns."""

from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from reviewer.models import Member
from reviewer.traces.conditions import OPERATORS
from reviewer.traces.fields import ROW_FIELDS, known_names
from reviewer.traces.query import changed
from reviewer.triage import menus
from reviewer.triage.actions import check_view
from reviewer.triage.columns import chosen_names
from reviewer.triage.serializers import ConditionSerializer
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

# The row shows the others in its own way.
OFFERED_COLUMNS = [name for name, field in ROW_FIELDS.items() if field.indexed]


def condition_menu(request: PageRequest, member: Member, query: QueryDict, context: dict[str, Any]) -> HttpResponse:
    if "apply" in request.GET:
        given = valid(ConditionSerializer, request.GET)
        written = f"{given['field']}{given['operator']}{given['value']}"
        return _open(request, member, changed(query, where=[*query.getlist("where"), written]))
    context |= {"options": menus.common_conditions(member, query), "operators": OPERATORS, "kept": query}
    return render(request, "triage/_condition_menu.html", context | {"known": known_names(member)})


def column_menu(request: PageRequest, member: Member, query: QueryDict, context: dict[str, Any]) -> HttpResponse:
    if "apply" in request.GET:
        return _open(request, member, query)
    chosen = chosen_names(query)
    titles = {name: ROW_FIELDS[name].title if name in ROW_FIELDS else name for name in [*chosen, *OFFERED_COLUMNS]}
    context |= {"titles": titles, "chosen": chosen, "kept": changed(query, column=None)}
    others = [name for name in known_names(member) if name not in titles]
    return render(request, "triage/_column_menu.html", context | {"known": others})


def _open(request: PageRequest, member: Member, query: QueryDict) -> HttpResponse:
    """A mistake is refused here, where the menu still holds what was typed."""
    check_view(member, query)
    grouping = "&grouped=1" if "grouped" in request.GET else ""
    return HttpResponseClientRedirect(f"{reverse('triage', args=[member.project_id])}?{query.urlencode()}{grouping}")
