"""A sample's events in order, each with its place in the tree of agents, tools and scorers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ingest.trace import Json

ATTACHMENT = "attachment://"
TOOL_END = "tool_end"  # not one of Inspect's: it marks where a tool's result arrives
JUDGES = ("scorer", "scorers", "approval", "review", "sentinel")


@dataclass(frozen=True)
class Place:
    agent: str | None = None
    in_tool: bool = False
    judging: bool = False  # work that judges the agent is not the agent's


def resolved(value: Any, sample: Json) -> Any:
    """The value, with the sample's attachments in place of references to them."""
    if isinstance(value, str) and value.startswith(ATTACHMENT):
        return (sample.get("attachments") or {}).get(value.removeprefix(ATTACHMENT), value)
    if isinstance(value, dict):
        return {key: resolved(child, sample) for key, child in value.items()}
    if isinstance(value, list):
        return [resolved(child, sample) for child in value]
    return value


def placed(events: list[Json], outer: Place) -> Iterator[tuple[Json, Place]]:
    places: dict[Any, Place] = {}
    last_in_span = _last_in_spans(events)
    endings: dict[int, list[tuple[Json, Place]]] = {}
    for index, event in enumerate(events):
        kind = event.get("event")
        if kind == "step" and event.get("type") in JUDGES:  # older logs have steps for spans
            outer = replace(outer, judging=event.get("action") == "begin")
        place = places.get(event.get("span_id"), outer)
        if event.get("origin") in JUDGES:
            place = replace(place, judging=True)
        if kind == "span_begin":
            around = places.get(event["id"]) or places.get(event.get("parent_id"), outer)
            places[event["id"]] = _inside(event, around)
        yield event, place
        if kind == "tool":
            within = replace(place, agent=event["function"], in_tool=True)
            # Older logs nest a tool's events inside it.
            yield from placed(event.get("events") or [], within)
            end = index
            if span := event.get("agent_span_id"):
                places.setdefault(span, within)
                end = max(index, last_in_span.get(span, index))
            endings.setdefault(end, []).insert(0, (event | {"event": TOOL_END}, place))
        elif kind == "subtask":
            yield from placed(event.get("events") or [], replace(place, agent=event.get("name")))
        yield from endings.pop(index, [])


def _inside(span: Json, around: Place) -> Place:
    kind = span.get("type")
    if kind == "agent":
        return replace(around, agent=span["name"])
    if kind in ("tool", "handoff"):
        return replace(around, in_tool=True)
    return replace(around, judging=around.judging or kind in JUDGES)


def _last_in_spans(events: list[Json]) -> dict[Any, int]:
    last = {event.get("span_id"): index for index, event in enumerate(events)}
    for span in reversed(events):
        if span.get("event") == "span_begin":
            parent = span.get("parent_id")
            last[parent] = max(last.get(parent, 0), last.get(span["id"], 0))
    return last
