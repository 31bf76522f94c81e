"""What was sent to a model, and what came back."""

from dataclasses import dataclass, field
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items, messages
from ingest.readers.conversation.streams import UNREAD_EVENTS, joined_reply
from ingest.readers.conversation.tools import added, definitions, with_hosted
from ingest.readers.format import Skipped
from ingest.readers.native import OPTIONAL_KEYS
from ingest.text import spelled
from ingest.trace import Json

SYSTEM = (
    *("system", "instructions", "system_instruction", "systemInstruction"),
    *("config.system_instruction", "config.systemInstruction"),
)
HISTORY = ("messages", "input", "contents", "prompt")
# Gemini's SDK can run functions itself, and then returns the whole conversation with the last reply.
RAN_BY_THE_SDK = ("automatic_function_calling_history", "automaticFunctionCallingHistory")
TOOLS = ("tools", "functions", "config.tools", "toolConfig.tools", "kwargs.tools")


@dataclass
class Exchange:
    sent: list[Json] = field(default_factory=list)
    received: list[Json] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    model: Any = None
    usage: Any = None


def exchange(request: Any, response: Any, skipped: Skipped) -> Exchange:
    request, response = build.decoded(request), joined_reply(build.decoded(response))
    # A Responses reply repeats the instructions and tools, which tracers often leave out of the request.
    echo = response if first(response, "object") == "response" else {}
    listed = list(messages.flattened(first(response, *RAN_BY_THE_SDK) or _history(request)))
    # LangChain's tracers list tool definitions as messages.
    defined = [item["content"] for item in listed if _is_definition(item)]
    history = [item for item in listed if not _is_definition(item)]
    reply = list(messages.flattened(_reply(response, skipped)))
    sent = messages.parse(items.approved_once(history, []), skipped)
    sent[:0] = _instructions(first(request, *SYSTEM) or echo.get("instructions"), sent, skipped)
    received = messages.parse(items.approved_once(reply, history), skipped, "assistant")
    received += [build.unread("part of a stream", event) for event in first(response, UNREAD_EVENTS) or []]
    offered = definitions([first(request, *TOOLS) or echo.get("tools"), defined, list(added(history + reply))])
    return Exchange(
        sent,
        received,
        with_hosted(offered, sent + received),
        first(response, "model", "modelVersion") or first(request, "model", "modelId"),
        first(response, "usage", "usageMetadata", "usage_metadata"),
    )


def _instructions(system: Any, sent: list[Json], skipped: Skipped) -> list[Json]:
    """The system prompt, unless the history opens with it already."""
    if not system:
        return []
    if messages.is_message(build.head(system)):
        found = messages.parse(system, skipped)
    else:
        found = messages.parse({"role": "system", "content": first(system, "parts") or system}, skipped)
    opening = [message["content"] for message in sent[: len(found)]]
    return [] if opening == [message["content"] for message in found] else found


def _history(request: Any) -> Any:
    if not isinstance(request, dict) or messages.is_message(request):
        return request or None
    history = first(request, *HISTORY)
    return _history(build.decoded(history) if isinstance(history, dict) else history)


def _is_definition(item: Any) -> bool:
    if first(item, "role") != "tool" or "tool_call_id" in item:
        return False
    return first(item, "content.function.name", "content.input_schema", "content.parameters") is not None


def _reply(response: Any, skipped: Skipped) -> Any:
    if isinstance(response, list):
        return _listed_reply(response)
    if not isinstance(response, dict) or messages.is_message(response):
        return response or None
    choices = list(messages.flattened(first(response, "choices", "candidates", "generations")))
    if build.head(choices):
        if len(choices) > 1:
            skipped["choices after the first"] += len(choices) - 1
        return first(choices[0], "message", "kwargs.message", "content", "text")
    for key in ("output", "message", "messages", "content"):
        if isinstance(response.get(key), dict) or (key != "content" and isinstance(response.get(key), list)):
            return _reply(response[key], skipped)
    if response.keys() & {"content", "text", "parts", "tool_calls", "toolCalls"}:
        return response
    # What is left is the model's structured output, unless the request failed.
    return None if not response or response.get("error") else spelled(response)


def _listed_reply(response: list[Any]) -> Any:
    opening = build.head(response)
    if "message" in opening:
        return opening["message"]
    if "toolCallId" in opening or isinstance(opening.get("function"), dict):
        return {"tool_calls": response}
    listed = list(messages.flattened(response))
    known = any(map(messages.is_message, listed)) or all(first(item, "type") for item in listed)
    return response if known else spelled(response)


def logged(record: Json, found: Exchange, *read: str) -> Json:
    """The trace of a record that holds one exchange. Keys that were not `read` are kept."""
    own = {key: record[key] for key, kind in OPTIONAL_KEYS.items() if isinstance(record.get(key), kind)}
    own = build.without(own, "model", *read)
    rest = build.without(record, "id", "model", "metadata", "tools", "functions", *own, *read)
    metadata = record.get("metadata")
    rest |= metadata if isinstance(metadata, dict) else build.filled(metadata=metadata)
    own["labels"] = summary.verdicts(record) | own.get("labels", {})
    own.setdefault("task", build.filled(id=first(record, *summary.TASK_IDS)))
    started = first(record, "response.created", "response.created_at")
    return build.trace(
        found.sent + found.received,
        id=first(record, "id", "custom_id", "response.id"),
        model=record.get("model") or found.model,
        tools=found.tools,
        **own,
        metadata=summary.totals(tokens=summary.tokens_used([found.usage]), started=started) | rest,
    )
