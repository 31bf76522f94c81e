"""Langfuse: a trace as the app downloads it or the API returns it, or an export of observations."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import tracing
from ingest.readers.conversation.activity import ModelCall, assemble
from ingest.readers.format import Format, Log, Skipped
from ingest.readers.native import BadRecord
from ingest.trace import Json, Trace

MODEL = ("model", "providedModelName", "provided_model_name")
USAGE = ("usageDetails", "usage_details", "usage")
COST = ("costDetails.total", "cost_details.total", "totalCost", "total_cost", "calculatedTotalCost")


def _page(record: Json) -> list[Any]:
    """The API wraps its lists in `data`."""
    return record["data"] if build.head(record.get("data")) else [record]


def is_trace(record: Json) -> bool:
    return "messages" not in record and isinstance(first(_page(record)[0], "observations", "trace.observations"), list)


def convert(record: Json, skipped: Skipped) -> Json:
    trace, observations = record.get("trace") or record, first(record, "observations", "trace.observations")
    if any(isinstance(each, str) for each in observations):
        raise BadRecord("this Langfuse trace lists only its observations' ids; fetch the trace by its own id")
    observations = _oldest_first(observations)
    nodes = {each["id"]: _node(each, skipped) for each in observations}
    if not any(each.get("type") == "TOOL" for each in observations):
        _find_plain_tool_runs(observations, nodes, skipped)
    if trace.get("input") or trace.get("output"):
        ends = [node.end for node in nodes.values()]
        told = tracing.traced_exchange(trace.get("input"), trace.get("output"), Skipped())
        start = min((node.start for node in nodes.values()), default=0)
        nodes[object()] = tracing.Node(None, start, max(ends, default=0), summary=told)
        skipped["spans that add no message or tool run"] -= 1
    metadata = build.decoded(trace.get("metadata"))
    about = build.only(trace, "name", "sessionId", "userId", "tags", "release", "version", "environment")
    if isinstance(metadata, dict):
        about |= build.without(metadata, "scope")  # the tracer's scope holds the project's public key
    steps = tracing.steps(nodes, skipped)
    scores = trace.get("scores") or record.get("scores") or []
    return assemble(
        steps,
        skipped,
        own_calls_only=any(each.get("type") == "TOOL" for each in observations),
        id=trace.get("id"),
        labels={str(score["name"]): first(score, "stringValue", "value") for score in scores if first(score, "name")},
        metadata=about | tracing.totals(nodes, steps),
    )


def _oldest_first(observations: list[Json]) -> list[Json]:
    """The API lists the newest first, and times in milliseconds can tie."""
    if observations and _start(observations[0]) > _start(observations[-1]):
        return observations[::-1]
    return observations


def _start(observation: Json) -> float:
    return build.seconds(first(observation, "startTime", "start_time"))


def _node(observation: Json, skipped: Skipped) -> tracing.Node:
    kind, start = observation.get("type"), _start(observation)
    node = tracing.Node(
        first(observation, "parentObservationId", "parent_observation_id"),
        start,
        build.seconds(first(observation, "endTime", "end_time")) or start,
        error=observation.get("level") == "ERROR" and (observation.get("statusMessage") or True),
        agent=observation.get("name") if kind == "AGENT" else None,
    )
    if kind == "GENERATION":
        node.step = ModelCall(tracing.traced_exchange(observation.get("input"), observation.get("output"), skipped))
        node.step.exchange.model = first(observation, *MODEL) or node.step.exchange.model
        node.tokens = summary.tokens_used([build.decoded(first(observation, *USAGE))])
        node.cost = summary.amount(first(observation, *COST))
    elif kind == "TOOL":
        node.step = _tool_run(observation, skipped)
    return node


def _tool_run(observation: Json, skipped: Skipped) -> tracing.ToolRun:
    attributes = build.decoded(first(build.decoded(observation.get("metadata")), "attributes"))
    named = attributes if isinstance(attributes, dict) else {}
    name = next(iter(build.only(named, "gen_ai.tool.name", "tool.name", "ai.toolCall.name").values()), None)
    call_id = named.get("gen_ai.tool.call.id") or named.get("ai.toolCall.id")
    name = name or observation.get("name")
    return tracing.tool_run(name, observation.get("input"), observation.get("output"), call_id, skipped)


def _find_plain_tool_runs(observations: list[Json], nodes: dict[Any, tracing.Node], skipped: Skipped) -> None:
    """Older traces record a tool's run as a span with the tool's name. There are no more of them than calls."""
    replies = (node.step.exchange.received for node in nodes.values() if isinstance(node.step, ModelCall))
    asked = Counter(call.name for reply in replies for call in Trace({"messages": reply}).calls)
    for each in sorted(observations, key=lambda each: nodes[each["id"]].start):
        if each.get("type") == "SPAN" and asked[name := str(each.get("name"))] > 0:
            asked[name] -= 1
            nodes[each["id"]].step = _tool_run(each, skipped)


def is_observation(entry: Json) -> bool:
    opening = _page(entry)[0]
    return "type" in opening and not {"parentObservationId", "parent_observation_id"}.isdisjoint(opening)


def observations_by_trace(entry: Json) -> Iterator[tuple[str, Json]]:
    return ((_trace_id([each]), each) for each in _page(entry))


def _trace_id(observations: list[Json]) -> str:
    return str(observations[0].get("traceId") or observations[0]["trace_id"])


def convert_observations(observations: list[Json], skipped: Skipped) -> Json:
    return convert({"id": _trace_id(observations), "observations": observations}, skipped)


FORMAT = Format("Langfuse", is_trace, convert, _page)
LOG = Log("Langfuse", is_observation, convert_observations, observations_by_trace, _trace_id)
