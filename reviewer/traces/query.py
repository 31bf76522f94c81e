"""A view of a project's traces, as its URL spells it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from django.http import QueryDict

from reviewer.models.triage import State
from reviewer.traces.serializers import ANY_STATE, TraceQuery
from reviewer.web.validation import valid

NAMES = tuple(TraceQuery().fields)


class _Given(TraceQuery):
    """Validates only the parameters that are set. Copying every field would take a tenth of a page's time."""

    def get_fields(self) -> dict[str, Any]:
        return {name: deepcopy(self._declared_fields[name]) for name in self.initial_data}


def only_filters(query: QueryDict) -> QueryDict:
    """The query without its cursor, blank values and anything else that selects nothing."""
    kept = QueryDict(mutable=True)
    for name in filter(query.__contains__, NAMES):
        if values := [value for value in query.getlist(name) if value.strip()]:
            kept.setlist(name, list(dict.fromkeys(values)))
    return kept


def page_query(query: QueryDict) -> QueryDict:
    """The page opens on what is still to do, where the API lists everything."""
    return only_filters(query) or QueryDict(f"state={State.OPEN}")


def read(query: QueryDict) -> Mapping[str, Any]:
    """The values of the parameters that are set."""
    values = valid(_Given, only_filters(query), partial=True)
    return {name: value for name, value in values.items() if value is not None}


def changed(query: QueryDict, **values: str | list[str] | None) -> QueryDict:
    """A copy with these parameters set, or for None removed. It is never empty, which on the page means "open"."""
    copy = query.copy()
    for name, value in values.items():
        copy.setlist(name, [value] if isinstance(value, str) else value or [])
    return only_filters(copy) or QueryDict(f"state={ANY_STATE}")


def toggled(query: QueryDict, name: str, value: str) -> QueryDict:
    values = query.getlist(name)
    return changed(query, **{name: [each for each in values if each != value] if value in values else [*values, value]})
