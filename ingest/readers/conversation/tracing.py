"""What tracers have in common: a tree of timed nodes, some of which are agents, model calls or tool runs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.activity import ModelCall, Step, ToolRun
from ingest.readers.conversation.exchange import Exchange, exchange
from ingest.readers.conversation.likeness import loose_names
from ingest.readers.format import Skipped
from ingest.readers.native import MALFORMED
from ingest.text import spelled
from ingest.trace import Json


@dataclass
class Node:
    parent: Any
    start: float
    end: float
    error: Any = None
    agent: str | None = None
    step: Step | None = None
    # What an agent was asked and what it answered, for when no model call holds any text.
    summary: Exchange | None = None
    tokens: float | None = None
    cost: float | None = None


def steps(nodes: dict[Any, Node], skipped: Skipped) -> list[Step]:
    """Each step with its times and agent. Where two tracers recorded one step, one inside the other, one is kept."""
    doubles = set()
    for node, (outer, agent, in_run) in zip(nodes.values(), _surroundings(nodes), strict=True):
        step = node.step
        if not step:
            continue
        step.start, step.end, step.agent = node.start, node.end, agent
        step.error = step.error or node.error
        if in_run and isinstance(step, ModelCall):
            step.is_delegated = True
        if isinstance(step, ToolRun) and isinstance(outer, ToolRun) and _same_tool(step.name, outer.name):
            doubles.add(id(step))
        elif isinstance(step, ModelCall) and isinstance(outer, ModelCall):
            doubles.add(id(outer if step.exchange.received else step))
    found = _once([node.step for node in nodes.values() if node.step and id(node.step) not in doubles])
    skipped["spans that add no message or tool run"] += len(nodes) - len(found)
    asked = [step.exchange for step in found if isinstance(step, ModelCall)]
    if not any(exchange.sent or exchange.received for exchange in asked):
        for node in nodes.values():
            if told := node.summary:
                found.append(ModelCall(Exchange(told.sent, [], told.tools, told.model), node.start, agent=node.agent))
                found.append(ModelCall(Exchange([], told.received), node.end, node.end, node.agent))
    elif not any(map(_system_prompt, asked)):
        # Some tracers record the system prompt only on the agent.
        stated = (_system_prompt(node.summary) for node in nodes.values() if node.summary)
        asked[0].sent[:0] = next(filter(None, stated), [])
    return found


def _system_prompt(told: Exchange) -> list[Json]:
    return [message for message in told.sent if message["role"] in ("system", "developer")]


def _once(found: list[Step]) -> list[Step]:
    """Without those that several exporters recorded side by side, under ids of their own."""
    kept: list[Step] = []
    runs: dict[Any, ToolRun] = {}
    last_asked: ModelCall | None = None
    for step in sorted(found, key=lambda step: step.start):
        if isinstance(step, ToolRun):
            twin = runs.get((step.call_id and str(step.call_id), step.name))
            if step.call_id and twin and _absorb(twin, step):
                continue
            runs[step.call_id and str(step.call_id), step.name] = step
        elif last_asked and _is_same_exchange(last_asked, step):
            continue
        else:
            # A model can use an id again, but only in a later reply.
            runs.clear()
            last_asked = step
        kept.append(step)
    return kept


def _absorb(run: ToolRun, other: ToolRun) -> bool:
    """Fill a run in from another record of it. False when the other is a different run."""
    for mine, theirs in ((run.arguments, other.arguments), (run.output, other.output)):
        if mine and theirs and build.decoded(mine) != build.decoded(theirs):
            return False
    run.arguments = run.arguments or other.arguments
    run.output = run.output or other.output
    run.error = run.error or other.error
    return True


def _is_same_exchange(earlier: ModelCall, later: ModelCall) -> bool:
    overlap = later.start < earlier.end or (later.start, later.end) == (earlier.start, earlier.end)
    said = (later.exchange.sent, later.exchange.received)
    return overlap and any(said) and said == (earlier.exchange.sent, earlier.exchange.received)


def totals(nodes: dict[Any, Node], kept: list[Step]) -> Json:
    """Tokens and cost, counted once for each model call that was kept, and the time from first node to last."""
    counted = set(map(id, kept))
    asked = [node for node in nodes.values() if id(node.step) in counted]
    timed = [node for node in nodes.values() if node.start]
    start = min((node.start for node in timed), default=0)
    end = max((node.end for node in timed), default=0)
    return summary.totals(
        tokens=summary.added(node.tokens for node in asked),
        cost=summary.added(node.cost for node in asked),
        seconds=summary.elapsed(start, end),
        started=start,
    )


def lack_content(found: Iterable[Step]) -> bool:
    """Whether there are steps, and none says anything. It stops at the first that does."""
    has_steps = False
    for step in found:
        if _has_content(step):
            return False
        has_steps = True
    return has_steps


def _has_content(step: Step) -> bool:
    if isinstance(step, ToolRun):
        return bool(step.arguments or step.output)
    return bool(step.exchange.sent or step.exchange.received)


def _same_tool(inner: str, outer: str) -> bool:
    """A client knows an MCP server's tool by a longer name than the server does."""
    return inner == outer or loose_names(inner)[0] in loose_names(outer)


class _Around(NamedTuple):
    step: Step | None = None  # the nearest one within the same agent
    agent: str | None = None
    in_run: bool = False


def _surroundings(nodes: dict[Any, Node]) -> list[_Around]:
    inside: dict[Any, _Around] = {}
    around = {}
    for key in nodes:
        path = {}
        while key in nodes and key not in inside and key not in path:
            path[key] = nodes[key]
            key = nodes[key].parent
        step, agent, in_run = inside.get(key, _Around())
        for key, node in reversed(path.items()):
            if node.agent and node.agent != agent:
                step, agent = None, node.agent
            around[key] = _Around(step, agent, in_run)
            is_silent = isinstance(node.step, ModelCall) and not node.step.exchange.received
            if node.step and not is_silent:
                step = node.step
            in_run = in_run or isinstance(node.step, ToolRun)
            inside[key] = _Around(step, agent, in_run)
    return [around[key] for key in nodes]


def traced_exchange(request: Any, response: Any, skipped: Skipped) -> Exchange:
    """A tracer records whatever it is handed, and a shape that no vendor uses must not cost the trace."""
    with suppress(*MALFORMED):
        return exchange(request, response, skipped)
    asked = build.message("user", spelled(request))
    with suppress(*MALFORMED):
        return exchange(asked, response, skipped)
    with suppress(*MALFORMED):
        return exchange(request, build.message("assistant", spelled(response)), skipped)
    return Exchange([asked], [build.message("assistant", spelled(response))])


def tool_run(name: Any, arguments: Any, output: Any, call_id: Any, skipped: Skipped) -> ToolRun:
    """A run without the wrappers that frameworks put around its arguments and output."""
    given, said = build.decoded(arguments), messages.unwrapped(build.decoded(output))
    if isinstance(given, dict):
        if isinstance(given.get("kwargs"), dict) and "args" in given:
            arguments = given["kwargs"] | build.filled(args=given["args"])
        elif given.get("type") == "tool_call":
            arguments, call_id = given.get("args"), call_id or given.get("id")
        elif given.keys() == {"input"} and isinstance(given["input"], dict):
            arguments = given["input"]
    failed = None
    if first(said, "tool_call_id") or first(build.head(first(said, "content")), "type") == "text":
        result = parts.result(build.without(said, "id"), skipped)
        output, failed, call_id = result["content"], result.get("is_error"), call_id or result.get("tool_call_id")
    elif (opened := parts.output(said, skipped)) is not said:
        output = opened
    return ToolRun(spelled(name or ""), arguments, output, call_id, error=failed)
