"""Worst first, a page at a time. The cursor holds the id too, so a long tie cannot stall it."""

import re
from dataclasses import dataclass

from django.db.models import QuerySet

from ingest.models import StoredTrace
from reviewer.web.errors import Refused

CURSOR = re.compile(r"(back-)?([0-9])-([0-9]{1,18})")


@dataclass
class Page:
    traces: list[StoredTrace]
    previous: str | None
    next: str | None


def cursor_at(trace: StoredTrace, *, back: bool = False) -> str:
    return f"{'back-' * back}{trace.severity}-{trace.pk}"


def page_of(traces: QuerySet[StoredTrace], cursor: str | None, size: int) -> Page:
    if not cursor:
        rows = list(traces[: size + 1])
        back = False
    elif position := CURSOR.fullmatch(cursor):
        back = bool(position[1])
        rows = _beyond(traces, int(position[2]), int(position[3]), size + 1, back)
    else:
        raise Refused("This cursor is not one that a page gave.")
    more = len(rows) > size
    rows = rows[:size]
    if not rows:
        return Page([], None, None)
    if back:
        rows.reverse()
    has_previous, has_next = (more, True) if back else (bool(cursor), more)
    return Page(
        rows, cursor_at(rows[0], back=True) if has_previous else None, cursor_at(rows[-1]) if has_next else None
    )


def _beyond(traces: QuerySet[StoredTrace], severity: int, pk: int, count: int, back: bool) -> list[StoredTrace]:
    """The rest of the tie, then the other severities. As one condition, it would read the tie from its start."""
    traces, later, milder = (traces.reverse(), "lt", "gt") if back else (traces, "gt", "lt")
    rows = list(traces.filter(severity=severity, **{f"pk__{later}": pk})[:count])
    return rows + list(traces.filter(**{f"severity__{milder}": severity})[: count - len(rows)])
