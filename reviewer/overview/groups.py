"""Traces split by upload, by a field's value or by when they ran. Each group has the query that selects it."""

from collections import defaultdict
from datetime import UTC, datetime
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import QuerySet

from ingest.models import StoredTrace
from ingest.paths import as_number
from ingest.text import spelled
from reviewer.access import visible_uploads
from reviewer.models import Member
from reviewer.traces.fields import Field, field_named, values_of

UPLOAD = "upload"
MOST_PERIODS = 30
DAY = 86_400
PERIODS = {60: "minute", 600: "10 minutes", 3_600: "hour", 21_600: "6 hours", DAY: "day"}


class Group(NamedTuple):
    label: str
    query: str
    ids: list[int]
    # The value that its traces share, where that is a number.
    number: float | None = None


def where(*conditions: str) -> str:
    return urlencode([("where", each) for each in conditions])


def groups_by(member: Member, traces: QuerySet[StoredTrace], by: str) -> list[Group]:
    """In the order of their values. The traces that have none come last."""
    if by == UPLOAD:
        return _by_upload(member, traces)
    field = field_named(member, by)
    if by == "started":
        return [group for group in periods(traces)[1] if group.ids] + _lacking(field, values_of(traces, field))
    return _by_field(field, values_of(traces, field))


def periods(traces: QuerySet[StoredTrace]) -> tuple[str, list[Group]]:
    """The finest that fit, with what to call one. Those without a trace are kept, so that gaps show."""
    started = traces.order_by().exclude(started=None).values_list("pk", "started")
    times = {pk: time.timestamp() for pk, time in started if time}
    if not times:
        return "", []
    first = min(times.values())
    last = max(times.values())
    shortest = (last - first) / (MOST_PERIODS - 1)
    step = next((step for step in PERIODS if step >= shortest), DAY * ceil(shortest / DAY))
    ids = defaultdict(list)
    for pk, time in times.items():
        ids[int(time // step)].append(pk)
    groups = [_period(index * step, step, ids[index]) for index in range(min(ids), max(ids) + 1)]
    return PERIODS.get(step, f"{step // DAY} days"), groups


def _period(seconds: int, step: int, ids: list[int]) -> Group:
    start = datetime.fromtimestamp(seconds, UTC)
    end = datetime.fromtimestamp(seconds + step, UTC)
    hour = f", {start:%H:%M}" if step < DAY else ""
    query = where(f"started>={start:%Y-%m-%dT%H:%MZ}", f"started<{end:%Y-%m-%dT%H:%MZ}")
    return Group(f"{start.day} {start:%b %Y}{hour}", query, ids)


def _by_upload(member: Member, traces: QuerySet[StoredTrace]) -> list[Group]:
    names = dict(visible_uploads(member).values_list("pk", "name"))
    ids = defaultdict(list)
    for pk, upload_id in traces.order_by().values_list("pk", "upload_id"):
        ids[upload_id].append(pk)
    return [Group(names.get(pk, "A hidden file"), f"upload={pk}", ids[pk]) for pk in sorted(ids)]


def _by_field(field: Field, values: dict[int, Any]) -> list[Group]:
    ids = defaultdict(list)
    for pk, value in values.items():
        if value is not None:
            ids[value].append(pk)
    # As in a filter, 1, 1.0 and yes are one value.
    groups: dict[float | str, Group] = {}
    for value, own in ids.items():
        text = value if isinstance(value, str) else spelled(value).removesuffix(".0")
        number = as_number(text) if field.number else None
        key = text if number is None else number
        groups.setdefault(key, Group(text, _query(field, text), [], number)).ids.extend(own)
    ordered = sorted(groups.values(), key=lambda group: (group.number is None, group.number or 0, group.label))
    return ordered + _lacking(field, values)


def _query(field: Field, text: str) -> str:
    return urlencode({"model": text}) if field.name == "model" else where(f"{field.name}={text}")


def _lacking(field: Field, values: dict[int, Any]) -> list[Group]:
    ids = [pk for pk, value in values.items() if value is None]
    return [Group(f"No {field.name}", where(f"{field.name}=null"), ids)] if ids else []
