"""The list's columns: their headings, which sort, and each row's cells."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict

from django.http import QueryDict

from ingest.models import StoredTrace
from ingest.text import spelled
from reviewer.models import Member
from reviewer.traces.fields import Field, fields_named, table_of
from reviewer.traces.query import changed, read
from reviewer.traces.rows import Row

DEFAULT_COLUMNS = ("outcome", "model", "steps", "failed_calls")
# People look for the most of these, and for the least of an outcome.
AMOUNTS = ("steps", "tool_calls", "failed_calls", "tokens", "cost", "seconds")
OUTCOME_TONES = {0: "critical", 1: "good"}


@dataclass
class Column:
    field: Field
    # The view that a press on the heading leads to.
    query: str
    # "ascending" or "descending", if the list is sorted by it.
    order: str

    @property
    def narrow(self) -> bool:
        return self.field.name in ("outcome", *AMOUNTS)


class Cell(TypedDict):
    """Flat, and a dictionary, since a template looks those up fastest and a page has hundreds."""

    title: str
    narrow: bool
    text: str
    tone: str


def chosen_names(query: QueryDict) -> list[str]:
    return read(query).get("column") or list(DEFAULT_COLUMNS)


def columns_of(member: Member, query: QueryDict) -> list[Column]:
    """Those chosen, and the one that the list is sorted by."""
    sort = read(query).get("sort", "")
    names = dict.fromkeys(filter(None, [*chosen_names(query), sort.removeprefix("-")]))
    return [_column(field, query, sort) for field in fields_named(member, list(names))]


def _column(field: Field, query: QueryDict, sort: str) -> Column:
    ascending, descending = field.name, f"-{field.name}"
    order = {ascending: "ascending", descending: "descending"}.get(sort, "")
    falls_next = sort == ascending or (not order and field.name in AMOUNTS)
    return Column(field, changed(query, sort=descending if falls_next else ascending).urlencode(), order)


def fill_cells(member: Member, rows: list[Row], columns: list[Column]) -> None:
    listed = StoredTrace.objects.filter(pk__in=[row.id for row in rows])
    table = table_of(listed, [column.field for column in columns])
    # Of a label that a project names, 1 need not be good.
    tones = {} if member.project.outcome_path else OUTCOME_TONES
    for row in rows:
        for column, value in zip(columns, table.get(row.id, ()), strict=False):
            tone = tones.get(value, "") if column.field.name == "outcome" else ""
            text = _shown(column.field.name, value)
            row.cells.append(Cell(title=column.field.title, narrow=column.narrow, text=text, tone=tone))


def _shown(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if name == "cost":
        return f"${value:,.2f}" if value >= 1 else f"${value:.4f}"
    if name == "seconds":
        return f"{value:,.1f}"
    if name in AMOUNTS:
        return f"{value:,}"
    return f"{value:g}" if isinstance(value, float) else spelled(value)
