"""A view of a project's traces, as its URL spells it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from reviewer.models.triage import State
from reviewer.web.validation import valid
from scoring.findings import Severity

MAX_ID = 2**63 - 1
MAX_VALUES = 50
ANY_STATE = "any"
ME, NOBODY = "@me", "@nobody"


def _several(child: serializers.Field, text: str) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=MAX_VALUES, required=False, help_text=text)


def _names(text: str) -> serializers.ListField:
    return _several(serializers.CharField(max_length=300, trim_whitespace=False), text)


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID)


def _switch(text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, allow_null=True, help_text=text)


class TraceQuery(serializers.Serializer):
    """Every parameter must hold. One that is repeated holds when any of its values does."""

    q = serializers.CharField(max_length=300, required=False, help_text='Words, "a phrase", prefix* and -without.')
    state = _several(serializers.ChoiceField([*State.values, ANY_STATE]), "Where the trace stands in triage.")
    risk = _names("Has a finding of this risk, above `info`.")
    severity = _several(serializers.ChoiceField([level.name for level in Severity][1:]), "Of its worst finding.")
    detector = _names("Has a finding from this detector.")
    tool = _names("Called this tool.")
    model = _names("The agent's model.")
    upload = _several(_id(), "An upload's id.")
    meta = _names("`key=value` in `metadata`, `treatment.key=value` or `labels.key=value`. Each key must hold.")
    assignee = _names(f"A username, `{ME}` or `{NOBODY}`.")
    tag = _names("Has this tag.")
    since = serializers.DateTimeField(required=False, help_text="Stored at or after this date or time.")
    before = serializers.DateTimeField(required=False, help_text="Stored before this date or time.")
    flagged = _switch("Has a finding above `info`.")
    errored = _switch("A detector failed on it.")
    new = _switch("Stored since your last visit to triage.")
    like = _several(_id(), "Is listed under the same finding as the trace with this id.")


class CountQuery(serializers.Serializer):
    by = serializers.ChoiceField(["risk", "severity", "detector", "tool", "model", "upload", "meta", "assignee", "tag"])
    find = serializers.CharField(
        max_length=300, default="", allow_blank=True, help_text="Only tools, models, metadata or tags that hold this."
    )
    exact = serializers.BooleanField(default=False, help_text="Count every trace, however long that takes.")


NAMES = tuple(TraceQuery().fields)


def only_filters(query: QueryDict) -> QueryDict:
    """The query without its cursor, blank values and anything else that selects nothing."""
    kept = QueryDict(mutable=True)
    for name in NAMES:
        if values := [value for value in query.getlist(name) if value.strip()]:
            kept.setlist(name, list(dict.fromkeys(values)))
    return kept


def page_query(query: QueryDict) -> QueryDict:
    """The page opens on what is still to do, where the API lists everything."""
    return only_filters(query) or QueryDict(f"state={State.OPEN}")


def read(query: QueryDict) -> Mapping[str, Any]:
    """The values of the parameters that are set."""
    return _read(only_filters(query).urlencode())


@lru_cache(maxsize=256)  # a page reads its query several times, and building a serializer takes a millisecond
def _read(encoded: str) -> Mapping[str, Any]:
    values = valid(TraceQuery, QueryDict(encoded), partial=True)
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
