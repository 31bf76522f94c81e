"""Amazon Bedrock's model invocation logs, as S3 or CloudWatch holds them. Each invocation repeats the history."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.hashing import digest
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.activity import ModelCall, assemble
from ingest.readers.conversation.exchange import Exchange, exchange
from ingest.readers.format import Log, Skipped
from ingest.trace import Json, Trace

SCHEMA = "ModelInvocationLog"
TOKENS = (
    *("input.inputTokenCount", "output.outputTokenCount"),
    *("input.cacheReadInputTokenCount", "input.cacheWriteInputTokenCount"),
)


def recognises(record: Json) -> bool:
    return any(_invocations(record))


def _invocations(record: Json) -> Iterator[Json]:
    """CloudWatch holds each as an event's text, among notices of its own. Logs Insights gives rows of fields."""
    for event in record.get("logEvents") or record.get("events") or record.get("results") or [record]:
        if isinstance(event, list):
            event = {cell["field"]: cell["value"] for cell in event}
        found: Any = first(event, "message", "@message") or event
        if isinstance(found, str) and SCHEMA in found:
            found = build.decoded(found)
            if isinstance(found, str):
                yield {"schemaType": SCHEMA, "input": found}  # cut short
        if first(found, "schemaType") == SCHEMA:
            yield found


def split(record: Json) -> Iterator[tuple[str, Json]]:
    return ((_conversation(each) or digest(each), each) for each in _invocations(record))


def _conversation(invocation: Json) -> str:
    """The log names none. Prompts and replies recur across runs, but the id that Bedrock gives a call does not."""
    found = _exchange(invocation, Skipped())
    calls = Trace({"messages": found.sent + found.received}).calls
    if not calls or "id" not in calls[0].raw:
        return ""
    return digest([invocation.get("accountId"), calls[0].raw["id"], calls[0].name, calls[0].arguments])


def _exchange(invocation: Json, skipped: Skipped) -> Exchange:
    request = first(invocation, "input.inputBodyJson")
    found = exchange(first(request, "inputText") or request, first(invocation, "output.outputBodyJson"), skipped)
    # A large body is stored apart, and the log holds only its address.
    if not found.sent:
        found.sent.append(build.unread("request", invocation["input"]))
    if first(invocation, "output.outputBodyS3Path"):
        found.received.append(build.unread("reply", invocation["output"]))
    found.model = invocation.get("modelId")
    return found


def convert(invocations: list[Json], skipped: Skipped) -> Json:
    steps = [_model_call(each, skipped) for each in invocations]
    # Times are in whole seconds, and within one the longer history came later.
    pairs = sorted(zip(steps, invocations, strict=True), key=lambda pair: (pair[0].start, len(pair[0].exchange.sent)))
    opening = pairs[0][1]
    counted = summary.added(first(each, path) for each in invocations for path in TOKENS)
    totals = summary.totals(
        tokens=counted or summary.tokens_used(step.exchange.usage for step in steps),
        started=opening.get("timestamp"),
    )
    metadata = build.without(opening, "input", "output") | totals
    return assemble([step for step, _ in pairs], skipped, id=opening.get("requestId"), metadata=metadata)


def _model_call(invocation: Json, skipped: Skipped) -> ModelCall:
    time = build.seconds(invocation.get("timestamp"))
    return ModelCall(_exchange(invocation, skipped), time, time, error=invocation.get("errorCode"))


LOG = Log("Bedrock", recognises, convert, split, run=lambda invocations: _conversation(invocations[0]))
