"""OpenHands events: those of its agent SDK, which have a `kind`, and the actions and observations of version 0."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.order import oldest_first
from ingest.readers.conversation.sessions import with_called_tools
from ingest.readers.format import Log, Skipped
from ingest.readers.formats import openhands_v0
from ingest.readers.formats.wrapped import wrapped
from ingest.text import spelled
from ingest.trace import Author, Json

RESULTS = ("ObservationEvent", "UserRejectObservation", "AgentErrorEvent")
SUMMARIES = ("Condensation", "CondensationSummaryEvent")
BOOKKEEPING = (
    *("ConversationStateUpdateEvent", "CondensationRequest", "PauseEvent", "InterruptEvent", "TokenEvent"),
    *("StreamingDeltaEvent", "LLMCompletionLogEvent", "SecurityAnalysisEvent"),
)
NOTICES = ("ConversationErrorEvent", "HookExecutionEvent")
KINDS = ("SystemPromptEvent", "MessageEvent", "ActionEvent", "ACPToolCallEvent", *RESULTS, *SUMMARIES, *BOOKKEEPING)


def recognises(event: Json) -> bool:
    return event.get("kind") in KINDS or openhands_v0.recognises(event)


def is_event(record: Json) -> bool:
    """Of any kind, where the file's place already says that it should be one."""
    return recognises(record) or record.keys() >= {"kind", "source"}


def convert(events: list[Json], skipped: Skipped) -> Json | None:
    events = oldest_first(events)
    if openhands_v0.recognises(events[0]):
        return openhands_v0.convert(events, skipped)
    call_ids = {event.get("id"): _call_id(event) for event in events if event.get("kind") == "ActionEvent"}
    # A delegated agent's call is logged again at each change of its status.
    latest = {_call_id(event): event for event in events if event.get("kind") == "ACPToolCallEvent"}
    history: list[Json] = []
    for event in events:
        kind = event.get("kind")
        if kind in BOOKKEEPING or (kind == "ACPToolCallEvent" and latest[_call_id(event)] is not event):
            skipped[f"“{kind}” events"] += 1
            continue
        for item in _items(event, call_ids):
            messages.append(history, item, skipped, timestamp=event.get("timestamp"))
    if not history:
        return None
    ending = next(event for event in reversed(events) if event.get("kind") not in BOOKKEEPING)
    return build.trace(
        history,
        model=_last(events, "value.agent.llm.model", "model_name"),
        tools=with_called_tools([_tool(tool) for event in events for tool in event.get("tools") or []], history),
        harness_errors=build.harness_errors(ending.get("kind") == "ConversationErrorEvent" and ending.get("detail")),
        metadata=_totals(_last(events, "value.usage_to_metrics", "value.stats.usage_to_metrics") or {}),
    )


def _last(events: list[Json], *paths: str) -> Any:
    return next(filter(None, (first(event, *paths) for event in reversed(events))), None)


def _totals(metrics: Json) -> Json:
    return summary.totals(
        tokens=summary.tokens_used(first(each, "accumulated_token_usage") for each in metrics.values()),
        cost=summary.added(first(each, "accumulated_cost") for each in metrics.values()),
    )


def _tool(tool: Json) -> Json:
    """The SDK writes a tool's title or class, and leaves out the schema of its arguments."""
    name = first(tool, "function.name", "name", "mcp_tool.name", "title")
    return tool if "function" in tool else build.filled(name=name) | build.only(tool, "description", "inputSchema")


def _call_id(event: Json) -> Any:
    return first(event, "tool_call_id", "tool_call.id", "id")


def _items(event: Json, call_ids: dict[Any, Any]) -> Iterator[Json]:
    kind = event.get("kind")
    if kind == "SystemPromptEvent":
        yield build.message("system", list(build.only(event, "system_prompt", "dynamic_context").values()))
    elif kind == "MessageEvent":
        yield event["llm_message"] | _author(event)
    elif kind == "ActionEvent":
        yield _action(event)
    elif kind in RESULTS:
        yield _result(event, call_ids.get(event.get("action_id")) or event.get("tool_call_id"))
    elif kind == "ACPToolCallEvent":
        yield from _delegated(event)
    elif kind in SUMMARIES:
        yield parts.from_harness(event.get("summary"))
    elif kind in NOTICES:
        yield parts.from_harness(spelled(build.filled(**build.without(event, "id", "timestamp", "source"))))
    else:
        yield build.unread(kind, event)
    # Skills that the message or result set off.
    if event.get("extended_content"):
        yield parts.from_harness(event["extended_content"])


def _author(event: Json) -> Json:
    if event["llm_message"].get("role") != "user":
        return {}
    if event.get("sender") or event.get("source") == "agent":
        return {"written_by": Author.AGENT.value}
    return {} if event.get("source", "user") == "user" else {"written_by": Author.HARNESS.value}


def _action(event: Json) -> Json:
    arguments = first(event, "tool_call.arguments", "tool_call.function.arguments")
    if arguments is None:
        arguments = build.without(event.get("action") or {}, "kind")
    call = build.call(first(event, "tool_name", "tool_call.name"), arguments, _call_id(event))
    thought = event.get("reasoning_content") or event.get("thinking_blocks") or event.get("responses_reasoning_item")
    return build.message("assistant", event.get("thought"), reasoning=thought, tool_calls=[call])


def _result(event: Json, call_id: Any) -> Json:
    if event["kind"] != "ObservationEvent":
        return build.result(first(event, "rejection_reason", "error"), call_id, is_error=True)
    observation = event["observation"]
    said = observation.get("content") or first(observation, "output") or build.without(observation, "kind")
    # -1 means that the command is still running.
    exited = first(observation, "exit_code", "metadata.exit_code") not in (None, 0, -1)
    return build.result(said, call_id, is_error=exited or first(observation, "is_error", "error", "timeout"))


def _delegated(event: Json) -> Iterator[Json]:
    call = build.call(event.get("tool_kind") or event.get("title"), event.get("raw_input") or event.get("title"))
    yield build.message("assistant", None, tool_calls=[parts.hosted(call | {"id": _call_id(event)})])
    if event.get("status") in ("completed", "failed"):
        failed = event.get("is_error") or event["status"] == "failed"
        yield build.result(first(event, "raw_output", "content"), _call_id(event), is_error=failed)


LOG = Log("OpenHands", recognises, convert, one_per_array=True)
FORMAT = wrapped(LOG)
