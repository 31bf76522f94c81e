"""Amazon Bedrock's model invocation logs, as S3 or CloudWatch holds them."""

from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.exchange import exchange
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

SCHEMA = "ModelInvocationLog"
TOKENS = (
    *("input.inputTokenCount", "output.outputTokenCount"),
    *("input.cacheReadInputTokenCount", "input.cacheWriteInputTokenCount"),
)


def recognises(record: Json) -> bool:
    return first(_invocation(_events(record)[0]), "schemaType") == SCHEMA


def _events(record: Json) -> list[Json]:
    return record.get("logEvents") or record.get("events") or [record]


def _invocation(event: Json) -> Any:
    """CloudWatch holds it as text."""
    text = first(event, "message", "@message")
    return build.decoded(text) if isinstance(text, str) and SCHEMA in text else event


def convert(event: Json, skipped: Skipped) -> Json:
    record = _invocation(event)
    request = first(record, "input.inputBodyJson")
    found = exchange(first(request, "inputText") or request, first(record, "output.outputBodyJson"), skipped)
    # A large body is stored apart, and the log holds only its address.
    if not found.sent:
        found.sent.append(build.unread("request", record["input"]))
    if first(record, "output.outputBodyS3Path"):
        found.received.append(build.unread("reply", record["output"]))
    totals = summary.totals(
        tokens=summary.added(first(record, path) for path in TOKENS) or summary.tokens_used([found.usage]),
        started=record.get("timestamp"),
    )
    return build.trace(
        found.sent + found.received,
        id=record.get("requestId"),
        model=record.get("modelId"),
        tools=found.tools,
        harness_errors=build.harness_errors(record.get("errorCode"), "model"),
        metadata=build.without(record, "input", "output") | totals,
    )


FORMAT = Format("Bedrock", recognises, convert, _events)
