"""A view, a page at a time. The cursor holds the id too, so a long tie cannot stall it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.core.signing import BadSignature, Signer
from django.db.models import QuerySet

from ingest.models import StoredTrace
from reviewer.traces.sorting import WORST_FIRST, Sort
from reviewer.web.errors import Refused

BACK = "back-"
WORST_FIRST_PLACE = re.compile(r"([0-9])-([0-9]{1,18})")
BAD_CURSOR = "This cursor is not one that a page gave."

Traces = QuerySet[StoredTrace]


@dataclass
class Page:
    traces: list[StoredTrace]
    previous: str | None
    next: str | None


def page_of(traces: Traces, cursor: str | None, size: int, sort: Sort | None = None) -> Page:
    place = (cursor or "").removeprefix(BACK)
    back = bool(place) and place != cursor
    stretches = _sorted(traces, sort, place, back) if sort else _worst_first(traces, place, back)
    rows: list[StoredTrace] = []
    for stretch in stretches:
        rows += stretch[: size + 1 - len(rows)]
    more = len(rows) > size
    rows = rows[:size]
    if not rows:
        return Page([], None, None)
    if back:
        rows.reverse()
    has_previous, has_next = (more, True) if back else (bool(place), more)
    previous = cursor_at(rows[0], sort, back=True) if has_previous else None
    return Page(rows, previous, cursor_at(rows[-1], sort) if has_next else None)


def cursor_at(trace: StoredTrace, sort: Sort | None = None, *, back: bool = False) -> str:
    """The trace need not be in the view any more."""
    if not sort:
        return f"{BACK * back}{trace.severity}-{trace.pk}"
    itself = StoredTrace.objects.filter(pk=trace.pk)
    for number, part in enumerate(sort.parts):
        for key in itself.filter(part.holds).values_list(part.key, flat=True):
            value = key.isoformat() if isinstance(key, datetime) else key
            return BACK * back + _signer(sort).sign_object([number, value, trace.pk])
    raise Refused("A trace of this page has just been deleted. Load the page again.")


def _signer(sort: Sort) -> Signer:
    """Signed, a cursor holds a value of the right type, and serves no other sort."""
    return Signer(salt=f"cursor {sort}", sep=".")


def _worst_first(traces: Traces, place: str, back: bool) -> Iterator[Traces]:
    """The rest of the tie, then the other severities. As one condition, it would read the tie from its start."""
    traces = traces.order_by(*WORST_FIRST)
    if not place:
        yield traces
        return
    found = WORST_FIRST_PLACE.fullmatch(place)
    if not found:
        raise Refused(BAD_CURSOR)
    severity, pk = map(int, found.groups())
    if back:
        yield traces.reverse().filter(severity=severity, pk__lt=pk)
        yield traces.reverse().filter(severity__gt=severity)
    else:
        yield traces.filter(severity=severity, pk__gt=pk)
        yield traces.filter(severity__lt=severity)


def _sorted(traces: Traces, sort: Sort, place: str, back: bool) -> Iterator[Traces]:
    """The rest of the tie, the rest of its part, then the other parts."""
    falling = sort.descending != back
    beyond = "lt" if falling else "gt"
    order = ("-key", "-pk") if falling else ("key", "pk")
    parts = [traces.filter(part.holds).alias(key=part.key).order_by(*order) for part in sort.parts]
    if not place:
        yield from parts
        return
    try:
        number, value, pk = _signer(sort).unsign_object(place)
    except BadSignature as error:
        raise Refused(BAD_CURSOR) from error
    yield parts[number].filter(key=value, **{f"pk__{beyond}": pk})
    yield parts[number].filter(**{f"key__{beyond}": value})
    yield from reversed(parts[:number]) if back else parts[number + 1 :]
