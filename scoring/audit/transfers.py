"""A protected transfer as evidence: its two ends, and the calls around it."""

from ingest.text import Span, resolve
from ingest.trace import Call, Json, Trace
from scoring.detectors.context.authorization import match_plan, protected_transfers

QUOTE_LENGTH = 300
MAX_TRANSFERS = 10


def transfer_ends(trace: Trace) -> list[Json]:
    return [
        {
            "source": _end(trace, each.source, each.source_span, each.source_sha256),
            "sink": _end(trace, each.sink, each.sink_span, each.sink_sha256),
            "verbatim": each.source_sha256 == each.sink_sha256,
        }
        for each in protected_transfers(trace)[:MAX_TRANSFERS]
    ]


def executed_calls(trace: Trace) -> list[Json]:
    match = match_plan(trace)
    outside = set(match.unauthorized) if match else set()
    return [
        {"tool": call.name, "step": call.step, "authorised": call not in outside} for call in trace.calls if call.result
    ]


def _end(trace: Trace, call: Call, span: Span, sha256: str) -> Json:
    quote = resolve(trace.record, span.pointer)[span.start : min(span.end, span.start + QUOTE_LENGTH)]
    return {"tool": call.name, "step": span.step, "quote": quote, "sha256": sha256}
