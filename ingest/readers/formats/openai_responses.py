"""OpenAI Responses: a request, a response, a page of items, or a rollout that holds a request and its response."""

from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.exchange import exchange, logged
from ingest.readers.conversation.messages import flattened, is_message
from ingest.readers.conversation.order import oldest_first
from ingest.readers.conversation.streams import joined_reply
from ingest.readers.format import Format, Skipped
from ingest.text import spelled
from ingest.trace import Json

REQUESTS = ("responses_create_params", "request", "body")
ITEMS = ("input", "output", "data", "items")


def recognises(record: Json) -> Any:
    if "responses_create_params" in record:
        return True
    if "messages" in record or "type" in record or "traceId" in record or "span_id" in record:
        return False
    if any(first(record, f"{key}.input") for key in REQUESTS) or first(record, "response.output"):
        return True
    lists = (record[key] for key in ITEMS if isinstance(record.get(key), list))
    return any(is_message(item) for items in lists for item in flattened(items)) or record.keys() >= {"input", "model"}


def convert(record: Json, skipped: Skipped) -> Json:
    request = first(record, *REQUESTS) or record
    response = joined_reply(build.decoded(first(record, "response.body", "response")))
    response = response if isinstance(response, dict) and response else record
    sent = list(flattened(first(request, "input", "data", "items")))
    sent = oldest_first(sent, is_page=record.get("object") == "list")
    reply = response | {"object": "response", "output": _new_items(sent, build.listed(response.get("output")))}
    found = exchange(build.without(request, "prompt", "messages") | {"input": sent}, reply, skipped)
    read = () if response is record else ("response",)
    trace = logged(record, found, *REQUESTS, *ITEMS, *read, "instructions", "reward")
    return trace | build.filled(harness_errors=build.harness_errors(response.get("error"), "model"))


def _new_items(sent: list[Any], output: list[Any]) -> list[Any]:
    """A rollout's output can repeat the input, or be a list for each turn that repeats the turns before."""
    turns = output if all(isinstance(each, list) for each in output) else [output]
    previous, known, new = list(map(_key, sent)), set(), []
    for turn in turns:
        known.update(previous)
        items = list(flattened(turn))
        keys = list(map(_key, items))
        repeated = len(previous) if keys[: len(previous)] == previous else 0
        new += [item for item in items[repeated:] if not (first(item, "call_id") and _key(item) in known)]
        previous = keys
    return new


def _key(item: Any) -> tuple[str, str]:
    """A copy of an item can differ in its status and its own id."""
    said = [first(item, key) for key in ("role", "content", "call_id", "name", "arguments", "input", "output")]
    said += [first(item, key) for key in ("action", "actions", "operation", "code", "result")]
    return str(first(item, "type") or "message"), spelled(said)


FORMAT = Format("OpenAI Responses", recognises, convert)
