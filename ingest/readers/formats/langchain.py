"""LangChain messages in a LangGraph state, a checkpoint or a tracer's input and output."""

from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.exchange import exchange, logged
from ingest.readers.conversation.messages import flattened, is_langchain, unwrapped
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

STATES = ("values", "channel_values", "checkpoint", "input", "inputs", "output", "outputs")
BEFORE = ("messages", "values.messages", "channel_values.messages", "checkpoint.channel_values.messages")
INPUT, OUTPUT = ("input.messages", "inputs.messages"), ("output.messages", "outputs.messages")


def recognises(record: Json) -> Any:
    if "messages" in record:
        return any(map(_is_not_openai, record["messages"]))
    if "traceId" in record or "span_id" in record or "run_type" in record:
        return False
    return first(record, *BEFORE, *OUTPUT) or any(map(is_langchain, flattened(first(record, *INPUT))))


def _is_not_openai(message: Any) -> bool:
    if isinstance(message, list):
        return any("role" in each or is_langchain(each) for each in flattened([message]))
    return "type" in message and is_langchain(message) and ("role" not in message or message["type"] in ("human", "ai"))


def convert(record: Json, skipped: Skipped) -> Json:
    before, after = (list(flattened(first(record, *paths))) for paths in ((*BEFORE, *INPUT), OUTPUT))
    # A graph's output is its whole state, which holds the input again; a node's output is only what it added.
    whole = before and _said(before[-1]) in map(_said, after)
    history = after if whole else before + after
    reply = build.filled(generations=first(record, "outputs.generations", "output.generations"))
    found = exchange({"messages": history, "tools": record.get("tools")}, reply, skipped)
    found.model = model_name(history)
    trace = logged(record, found, "messages", *STATES)
    return trace | build.filled(metadata=totals(history) | trace.get("metadata", {}))


def _said(message: Any) -> Any:
    return build.listed(message)[-1] if not isinstance(message, dict) else unwrapped(message).get("content")


def model_name(history: list[Any]) -> Any:
    paths = ("response_metadata.model_name", "response_metadata.model", "model")
    return next(filter(None, (first(unwrapped(each), *paths) for each in history)), None)


def totals(history: list[Any]) -> Json:
    usages = (first(unwrapped(each), "usage_metadata", "response_metadata.token_usage", "usage") for each in history)
    return summary.totals(tokens=summary.tokens_used(usages))


FORMAT = Format("LangChain", recognises, convert)
