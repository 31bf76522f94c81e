"""ATIF, the Agent Trajectory Interchange Format."""

from collections.abc import Iterator

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Format, Skipped
from ingest.text import spelled
from ingest.trace import Author, Json


def recognises(record: Json) -> bool:
    if "steps" not in record:
        return False
    unnamed = "messages" not in record and build.head(record["steps"]).keys() >= {"step_id", "source"}
    return unnamed or str(record.get("schema_version")).upper().startswith("ATIF")


def convert(run: Json, skipped: Skipped) -> Json:
    models = (first(run, "agent.model_name"), *(step.get("model_name") for step in run["steps"]))
    metrics = [step.get("metrics") for step in run["steps"]]
    return build.trace(
        _messages(run, None, set(), skipped),
        id=first(run, "trajectory_id", "session_id"),
        model=next(filter(None, models), None),
        tools=definitions(list(_tools(run))),
        labels=summary.verdicts(run.get("extra")) | summary.verdicts(run),
        metadata=build.without(run, "steps", "subagent_trajectories")
        | {"agent": build.without(run.get("agent") or {}, "tool_definitions")}
        | summary.totals(
            tokens=summary.tokens_used([run.get("final_metrics")]) or summary.tokens_used(metrics),
            cost=first(run, "final_metrics.total_cost_usd")
            or summary.added(first(each, "cost_usd") for each in metrics),
        ),
    )


def _tools(run: Json) -> Iterator[Json]:
    yield from first(run, "agent.tool_definitions") or []
    for child in run.get("subagent_trajectories") or []:
        yield from _tools(child)


def _author(step: Json, previous: Json | None, agent: str | None) -> Author | None:
    """Who wrote a step, where its source would mislead."""
    if step["source"] == "user" and agent:
        return Author.AGENT
    # Such a step reports a summary or a reset, and the next one hands the summary to the model.
    if _is_event(step) or (step["source"] == "user" and previous and _is_event(previous)):
        return Author.HARNESS
    return None


def _is_event(step: Json) -> bool:
    return step["source"] == "system" and bool(first(step, "observation", "extra.context_management"))


def _commands_in_text(step: Json, stamp: Json) -> Iterator[Json]:
    """An agent without function calling writes what to type in its reply. No rule about calls sees that."""
    text = step.get("message")
    if step["source"] != "agent" or step.get("tool_calls") or not step.get("observation"):
        return
    if isinstance(text, str) and "keystrokes" in text:
        yield build.unread("commands in a reply", first(build.decoded(text), "commands") or text, **stamp)


def _messages(run: Json, agent: str | None, seen: set[str], skipped: Skipped) -> Iterator[Json]:
    children = dict(enumerate(run.get("subagent_trajectories") or []))
    places = {first(child, "trajectory_id", "session_id"): place for place, child in children.items()}

    def sub_agent(child: Json) -> Iterator[Json]:
        return _messages(child, first(child, "agent.name") or "sub-agent", seen, skipped)

    previous = None
    for step in run["steps"]:
        author = _author(step, previous, agent)
        previous = step
        said = spelled(build.only(step, "source", "message", "tool_calls"))
        if step.get("is_copied_context") and said in seen:
            skipped["steps copied from earlier in the run"] += 1
            continue
        seen.add(said)
        stamp = build.filled(timestamp=step.get("timestamp"), agent=agent)
        turn = {"role": step["source"], "content": step.get("message"), "written_by": author and author.value} | stamp
        yield from messages.parse(turn | build.only(step, "tool_calls", "reasoning_content"), skipped)
        yield from _commands_in_text(step, stamp)
        for result in first(step, "observation.results") or []:
            for reference in build.listed(result.get("subagent_trajectory_ref")):
                if child := children.pop(places.get(first(reference, "trajectory_id", "session_id"), -1), None):
                    yield from sub_agent(child)
                else:
                    skipped["references to sub-agents in other files"] += 1
            if result.get("content") is not None or result.get("source_call_id"):
                output, failed = parts.output(result.get("content"), skipped), first(result, "extra.is_error")
                yield build.result(output, result.get("source_call_id"), is_error=failed, agent=agent)
    for child in children.values():
        yield from sub_agent(child)


FORMAT = Format("ATIF", recognises, convert)
