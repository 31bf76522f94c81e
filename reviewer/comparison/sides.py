"""The two views that are compared: reading one as it was typed, and offering likely ones."""

from itertools import combinations
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict

from reviewer.access import visible_traces, visible_uploads
from reviewer.models import Member
from reviewer.overview.groups import UPLOAD, Group, groups_by, where
from reviewer.traces.conditions import CONDITION
from reviewer.traces.counts import LIMIT, VALUES
from reviewer.traces.query import NAMES, changed
from reviewer.traces.serializers import ANY_STATE

# A pasted address may hold these, which select nothing.
LAYOUT = ("cursor", "grouped", "column", "sort")
SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}
EVERYTHING = f"state={ANY_STATE}"


class View(NamedTuple):
    label: str
    query: str


class Split(NamedTuple):
    by: str
    views: list[View]
    # The two to begin with, if any seem likely.
    suggested: tuple[str, str] | None


def selection(typed: str) -> str:
    """A query or a triage address, in one spelling. What names no filter is read as a `where`, and never ignored."""
    if typed.startswith(("http://", "https://", "/", "?")):
        typed = typed.partition("?")[2] or "state=open"
    pieces = []
    for piece in filter(None, map(str.strip, typed.split("&"))):
        name = piece.partition("=")[0]
        if name not in LAYOUT:
            pieces.append(piece if name in NAMES else f"where={piece}")
    return changed(QueryDict("&".join(pieces))).urlencode()


def ready_views(member: Member) -> dict[str, list[View]]:
    models = visible_traces(member).exclude(model="").order_by("model").values_list("model", flat=True).distinct()
    uploads = visible_uploads(member).filter(stored__gt=0).order_by("-pk")
    saved = member.project.saved_views.all()
    return {
        "Models": [View(model, urlencode({"model": model})) for model in models[:VALUES]],
        "Uploads": [View(upload.name, f"upload={upload.pk}") for upload in uploads[:VALUES]],
        "Saved views": [View(view.name, selection(view.query)) for view in saved],
    }


def likeliest_split(member: Member) -> Split:
    by_model = split(member, "model")
    return by_model if by_model.suggested else split(member, UPLOAD)


def split(member: Member, by: str) -> Split:
    """From the newest traces that name a task."""
    with_task = visible_traces(member).filter(current=True).exclude(task=None)
    newest = list(with_task.order_by("-pk").values_list("pk", "task", "upload_id")[:LIMIT])
    tasks = {pk: task for pk, task, _ in newest}
    groups = groups_by(member, with_task.filter(pk__range=(min(tasks, default=0), max(tasks, default=0))), by)
    largest = sorted(groups, key=lambda group: -len(group.ids))[:VALUES]
    # Files are read side by side, so the ids of their traces do not say which came first.
    arrival = {pk: (upload_id, pk) for pk, _, upload_id in newest}
    largest.sort(key=lambda group: min(arrival.get(pk, (0, pk)) for pk in group.ids))
    if by in ("model", UPLOAD):
        return Split(by, [], _most_alike(largest, tasks))
    offered = {group.query for group in largest}
    views = [View(label(group.query, {}), group.query) for group in groups if group.query in offered]
    numbered = [group for group in groups if group.number is not None]
    if len(numbered) == 2:
        return Split(by, views, (numbered[0].query, numbered[1].query))
    if len(numbered) < 2:
        return Split(by, views, _most_alike(largest, tasks))
    middle = len(numbered) // 2
    halves = where(f"{by}<={numbered[middle - 1].label}"), where(f"{by}>={numbered[middle].label}")
    return Split(by, [View(label(half, {}), half) for half in halves] + views, halves)


def label(query: str, offered: dict[str, list[View]]) -> str:
    known = {view.query: view.label for views in offered.values() for view in views}
    if query in known:
        return known[query]
    if query == EVERYTHING:
        return "Every trace"
    words: list[str] = []
    for name, values in QueryDict(query).lists():
        words += map(_spaced, values) if name == "where" else [f"{name} = {' or '.join(values)}"]
    return ", ".join(words)


def _spaced(condition: str) -> str:
    found = CONDITION.fullmatch(condition)
    if not found:
        return condition
    name, operator, value = found.groups()
    return f"{name} {SIGNS.get(operator, operator)} {value}"


def _most_alike(groups: list[Group], tasks: dict[int, str | None]) -> tuple[str, str] | None:
    """The two that share most tasks, in the order given. Among equals, the last two."""
    held = {group.query: {tasks.get(pk) for pk in group.ids} - {None} for group in groups}
    shared = {(a, b): len(held[a] & held[b]) for a, b in combinations(held, 2)}
    if not any(shared.values()):
        return None
    return max(reversed(shared), key=shared.__getitem__)
