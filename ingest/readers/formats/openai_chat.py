"""OpenAI Chat Completions where it is not native already: logs with a response, and the legacy function calls."""

from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items, messages
from ingest.readers.conversation.exchange import exchange, logged
from ingest.readers.conversation.streams import joined_reply, joiner
from ingest.readers.format import Format, Skipped
from ingest.readers.native import OTHER_CALL_KEYS
from ingest.trace import BLOCK_TYPES, UNREAD, Json

REQUESTS = ("request", "body", "kwargs", "input", "params")


def recognises(record: Json) -> Any:
    if "messages" not in record:
        if "choices" in record:
            return not joiner(record)
        return any(first(record, f"{key}.messages") for key in REQUESTS)
    if "choices" in record or "functions" in record or ("response" in record and _is_reply(record["response"])):
        return True
    # Data sets keep lists as JSON in a string, and use the native format's key names for things of their own.
    if any(isinstance(record.get(key), str) for key in ("tools", "task")):
        return isinstance(build.decoded(record["messages"]), list)
    if isinstance(record["messages"], str):
        return build.head(build.decoded(record["messages"]))
    return any(_is_foreign(message) for message in record["messages"])


def _is_reply(response: Any) -> bool:
    response = build.decoded(first(response, "body") or response)
    if isinstance(response, str):
        return joined_reply(response) is not response
    return first(build.head(response) or response, "choices") is not None


def _is_foreign(message: Json) -> Any:
    """A legacy call, or a call or part that is not written as OpenAI writes it."""
    if any(message.get(key) for key in ("function_call", "refusal", "audio")):
        return True
    # AgentDojo's results repeat their call.
    if message.get("role") != "tool" and not message.get("tool_calls") and first(message, *OTHER_CALL_KEYS):
        return True
    if message.get("role") in messages.ROLES or items.is_known(message):
        return True
    content = message.get("content")
    blocks = content if isinstance(content, list) and message.get("role") not in ("tool", UNREAD) else []
    if any(first(block, "type") not in BLOCK_TYPES for block in blocks):
        return True
    if "parts" in message and "content" not in message:
        return True
    calls = message.get("tool_calls")
    if isinstance(calls, str):
        return isinstance(build.decoded(calls), list)
    for call in calls or ():
        if isinstance(call.get("function"), str) or (call.get("function") is None and len(call) > 1):
            return True
    return False


def convert(record: Json, skipped: Skipped) -> Json:
    wrapper = next((key for key in REQUESTS if first(record, f"{key}.messages")), "")
    request = record if "messages" in record else record.get(wrapper, {})
    if isinstance(first(request, "messages"), str):
        request = request | {"messages": build.decoded(request["messages"])}
    response = record if "choices" in record else first(record, "response.body", "response", "output")
    return logged(record, exchange(request, response, skipped), wrapper, "messages", "response", "choices", "output")


FORMAT = Format("OpenAI Chat", recognises, convert)
