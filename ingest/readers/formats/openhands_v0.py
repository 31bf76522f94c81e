"""The events of OpenHands 0.x. An observation names the action that caused it."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import media, messages, parts
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Skipped
from ingest.text import spelled
from ingest.trace import Author, Json

QUIET_ACTIONS = ("null", "recall", "change_agent_state", "condensation_request", "initialize")
QUIET_OBSERVATIONS = ("null", "agent_state_changed")
FAILURES = ("error", "user_rejected")
# What the harness adds to an action's arguments.
NOT_ARGUMENTS = ("thought", "confirmation_state", "security_risk", "is_confirmed", "reasoning_content")
REPLY = "tool_call_metadata.model_response"


def recognises(event: Json) -> bool:
    is_action = isinstance(event.get("action"), str) and isinstance(event.get("args"), dict)
    is_observation = isinstance(event.get("observation"), str) and "content" in event and "extras" in event
    return (is_action or is_observation) and not event.keys().isdisjoint({"source", "message"})


def convert(events: list[Json], skipped: Skipped) -> Json | None:
    history: list[Json] = []
    call_ids: dict[Any, Any] = {}
    for event in events:
        if event.get("action") in QUIET_ACTIONS or event.get("observation") in QUIET_OBSERVATIONS:
            skipped[f"“{first(event, 'action', 'observation')}” events"] += 1
            continue
        for item in _items(event, call_ids):
            messages.append(history, item, skipped, timestamp=event.get("timestamp"))
    if not history:
        return None
    # Parallel calls each hold a copy of their reply.
    replies = {first(event, f"{REPLY}.id"): first(event, REPLY) for event in events if first(event, REPLY)}
    costs = [first(event, "llm_metrics.accumulated_cost") for event in events]
    return build.trace(
        history,
        model=first(next(iter(replies.values()), None), "model"),
        tools=definitions([first(event, "args.tools") for event in events if event.get("action") == "system"]),
        metadata=summary.totals(
            tokens=summary.tokens_used(reply.get("usage") for reply in replies.values()),
            cost=next(filter(None, reversed(costs)), None),
        ),
    )


def _items(event: Json, call_ids: dict[Any, Any]) -> Iterator[Json]:
    kind, given = event.get("action"), event.get("args")
    if "observation" in event:
        yield _observation(event, call_ids)
    elif not isinstance(given, dict):
        yield build.unread(kind, event)
    elif kind == "system":
        yield build.message("system", given.get("content"))
    elif kind == "message":
        yield _message(event.get("source"), given)
    elif kind == "condensation":
        yield parts.from_harness(given.get("summary"))
    else:
        call = _call(event, given)
        call_ids[event.get("id")] = call.get("id")
        # A person can type a command into the agent's terminal.
        role = "user" if event.get("source") == "user" else "assistant"
        yield build.message(role, given.get("thought"), reasoning=given.get("reasoning_content"), tool_calls=[call])


def _message(source: Any, given: Json) -> Json:
    images = [{"type": "image_url", "image_url": {"url": url}} for url in given.get("image_urls") or []]
    content = [media.text(given.get("content") or ""), *images]
    if source == "agent":
        return build.message("assistant", content, reasoning=given.get("reasoning_content"))
    return build.message("user", content, written_by=Author.HARNESS.value if source == "environment" else None)


def _call(event: Json, given: Json) -> Json:
    """As the model wrote it, where the event keeps that."""
    call_id = first(event, "tool_call_metadata.tool_call_id")
    written = first(build.head(first(event, f"{REPLY}.choices")), "message.tool_calls") or []
    for call in written:
        if call.get("id") == call_id:
            return parts.call(call)
    name = first(event, "tool_call_metadata.function_name", "action")
    arguments = given if name == "think" else build.without(given, *NOT_ARGUMENTS)
    return build.call(name, build.filled(**arguments), call_id or event.get("id"))


def _observation(event: Json, call_ids: dict[Any, Any]) -> Json:
    kind, extras = event["observation"], event.get("extras") or {}
    said = event.get("content")
    if kind in ("recall", "delegate") or not said:
        said = build.filled(**extras | {"content": said}) if kind != "run" else said
    cause = event.get("cause")
    call_id = first(event, "tool_call_metadata.tool_call_id") or call_ids.get(cause)
    is_notice = kind in ("recall", "condense", "error") or cause is not None
    if call_id is None and is_notice:
        return parts.from_harness(spelled(said))
    # -1 means that the command is still running.
    exited = first(extras, "metadata.exit_code", "exit_code") not in (None, 0, -1)
    return build.result(said, call_id, is_error=exited or kind in FAILURES or extras.get("error"))
