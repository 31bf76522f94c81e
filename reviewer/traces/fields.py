"""The fields that traces can be filtered, sorted, grouped and listed by.

A field is one of a row's, a dotted path under `task`, `labels`, `treatment` or `metadata`, or `judge.RUN.QUESTION`.
`field_named` finds one, and `values_of` reads it for many traces in one query.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any
from urllib.parse import unquote

from django.db.models import Case, F, FloatField, Max, QuerySet, TextField, Value, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce, NullIf
from rest_framework import serializers

from ingest.models import StoredTrace, TraceFields
from ingest.paths import ROOTS, as_number, key_of
from ingest.summaries import summarising
from ingest.text import parse_json
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.triage import State
from reviewer.traces.judged import answer_column, judged_questions, typed_member, typed_rank
from reviewer.web.errors import Conflict, Refused
from scoring.codebooks.predicates import Kind, Predicate
from scoring.findings import Severity

SUGGESTING_TRACES = 100


@dataclass(frozen=True)
class Field:
    """`number` and `text` are expressions on a `StoredTrace`. With both, a value is a number where it spells one."""

    name: str
    title: str
    number: Any = None
    text: Any = None
    # Turns what is typed into a value of `number`, or None.
    read: Callable[[str], Any] = as_number
    takes: str = "a number"
    indexed: bool = False
    # The text that stands for no value, in a column that holds no nulls.
    blank: str | None = None
    # For a field that holds a list: turns what is typed into a part of `text`, or None for the whole.
    member: Callable[[str], str | None] = lambda typed: None


def _read_time(typed: str) -> Any:
    try:
        return serializers.DateTimeField().run_validation(typed)
    except serializers.ValidationError:
        return None


def _read_severity(typed: str) -> int | None:
    return Severity.__members__.get(typed.lower())


def _amount(name: str, title: str) -> Field:
    return Field(name, title, number=F(name), indexed=True)


def _flag(name: str, title: str, **true_when: Any) -> Field:
    return Field(name, title, number=Case(When(**true_when, then=1), default=0), takes="true or false")


_ROW_FIELDS = (
    Field("task", "Task", number=F("task_number"), text=F("task"), indexed=True),
    _amount("outcome", "Outcome"),
    Field("model", "Model", text=F("model"), indexed=True, blank=""),
    _amount("steps", "Steps"),
    _amount("tool_calls", "Tool calls"),
    _amount("failed_calls", "Failed calls"),
    _amount("tokens", "Tokens"),
    _amount("cost", "Cost"),
    _amount("seconds", "Seconds"),
    Field("started", "Started", number=F("started"), read=_read_time, takes="an ISO date or time", indexed=True),
    Field("id", "Number", number=F("pk")),
    Field("external_id", "Trace id", text=F("external_id"), blank=""),
    Field("first_words", "First words", text=F("fields__first_words"), blank=""),
    Field("risk", "Risk", text=F("risk"), blank=""),
    Field(
        "severity",
        "Severity",
        number=NullIf("severity", 0),
        read=_read_severity,
        takes="low, medium, high or critical",
    ),
    Field("state", "State", text=Coalesce("standing__state", Value(State.OPEN.value))),
    Field("assignee", "Assignee", text=F("standing__assignee__username")),
    _flag("errored", "A detector failed", status=StoredTrace.Status.ERRORED),
    _flag("partly_read", "Partly read", partly_read=True),
)
ROW_FIELDS = {field.name: field for field in _ROW_FIELDS}


def field_named(member: Member, name: str) -> Field:
    return fields_named(member, [name])[0]


def fields_named(member: Member, names: Sequence[str]) -> list[Field]:
    """An unknown one is `Refused`. What only a hidden trace holds is as unknown as what no trace holds."""
    if names and summarising(member.project) and visible_traces(member).filter(fields=None).exists():
        raise Conflict("Since the upgrade, workers are still reading the fields of stored traces. Try again shortly.")
    return [ROW_FIELDS.get(name) or _held_field(member, name) for name in names]


def _held_field(member: Member, name: str) -> Field:
    traces = visible_traces(member)
    root, _, path = name.partition(".")
    if root == "judge" and (judged := judged_questions(member.project_id).get(name)):
        return _judged_field(name, *judged)
    # An empty project can already have its views and alerts.
    if root in ROOTS and path and (traces.filter(fields__texts__has_key=key_of(name)).exists() or not traces.exists()):
        return _path_field(name)
    raise Refused(f"There is no field “{name}”. The nearest is “{_nearest(name, known_names(member))}”.")


def known_names(member: Member) -> list[str]:
    """For suggestions: a row's fields, the judge's, and the paths of the newest traces and of recent uploads."""
    traces = visible_traces(member).order_by()
    newest = traces.order_by("-pk").values_list("pk", flat=True)[:SUGGESTING_TRACES]
    by_upload = traces.values("upload").annotate(last=Max("pk")).order_by("-last").values_list("last", flat=True)
    sampled = TraceFields.objects.filter(pk__in=[*newest, *by_upload[:SUGGESTING_TRACES]])
    keys = {key for texts in sampled.values_list("texts", flat=True) for key in texts}
    return [*ROW_FIELDS, *judged_questions(member.project_id), *sorted(map(unquote, keys))]


def values_of(traces: QuerySet[StoredTrace], field: Field) -> dict[int, Any]:
    """Each trace's value by its id, or None. `where=NAME=VALUE` selects the traces that have it."""
    return {pk: values[0] for pk, values in table_of(traces, [field]).items()}


def table_of(traces: QuerySet[StoredTrace], fields: Iterable[Field]) -> dict[int, list[Any]]:
    """Like `values_of`, for several fields at once."""
    fields = list(fields)
    rows = traces.order_by().values_list("pk", *(field.text or field.number for field in fields))
    return {pk: list(map(_plain, fields, stored)) for pk, *stored in rows}


def _plain(field: Field, stored: Any) -> Any:
    if stored is None or stored == field.blank:
        return None
    if field.name == "severity":
        return Severity(stored).name
    if field.name in ("errored", "partly_read"):
        return bool(stored)
    return stored if field.name in ROW_FIELDS else typed_value(stored)


def typed_value(text: str) -> Any:
    """The number or boolean that the text spells in JSON, or else the text."""
    parsed = None if as_number(text) is None else parse_json(text)
    return text if parsed is None else parsed


def _path_field(name: str) -> Field:
    number = Cast(KeyTextTransform(key_of(name), "fields__numbers"), FloatField())
    text = Cast(KeyTextTransform(key_of(name), "fields__texts"), TextField())
    return Field(name, name, number=number, text=text)


def _judged_field(name: str, run_id: int, question: Predicate) -> Field:
    text = answer_column(run_id, question, "value")
    if question.kind is Kind.SEVERAL:
        return Field(name, name, text=text, member=partial(typed_member, question))
    rank = answer_column(run_id, question, "rank")
    return Field(name, name, number=rank, text=text, read=partial(typed_rank, question))


def _nearest(name: str, known: list[str]) -> str:
    """People leave out a path's start, as in `reward`, or its end."""
    name = name.lower()
    by_lower = {each.lower(): each for each in known}
    completed = [each for each in by_lower if each.endswith(f".{name}") or each.startswith(f"{name}.")]
    return by_lower[get_close_matches(name, completed or by_lower, n=1, cutoff=0)[0]]
