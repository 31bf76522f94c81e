"""A log's entries as one list inside an object, as evaluations save them beside a task's id and result."""

from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.messages import flattened
from ingest.readers.format import Format, Log, Skipped
from ingest.readers.native import BadRecord
from ingest.trace import Json


def wrapped(log: Log) -> Format:
    def keys(record: Json) -> list[str]:
        return [key for key, value in record.items() if isinstance(value, list) and _opens(log, value)]

    def convert(record: Json, skipped: Skipped) -> Json:
        [key] = keys(record)
        trace = log.convert(list(flattened(record[key])), skipped)
        if trace is None:
            raise BadRecord(f"its {key[:40]} holds no message")
        return described(trace, build.without(record, key))

    return Format(log.name, lambda record: len(keys(record)) == 1, convert)


def _opens(log: Log, entries: list[Any]) -> Any:
    opening = next(flattened(entries), None)
    return isinstance(opening, dict) and log.recognises(opening)


def described(trace: Json, about: Json) -> Json:
    """The trace, with what the object around its messages says of it."""
    task = first(about, *summary.TASK_IDS, "question_id", "question_ID")
    model = first(about, "model", "model_name", "metadata.llm_config.model")
    labels = summary.verdicts(first(about, "report", "test_result.report")) | summary.verdicts(about)
    stated = summary.totals(
        tokens=summary.tokens_used([first(about, "metrics.accumulated_token_usage", "usage")]),
        cost=first(about, "metrics.accumulated_cost", "cost"),
    )
    metadata = about | trace.get("metadata", {})
    totals = (first(trace, "metadata.totals") or {}) | stated.get("totals", {})
    return trace | build.filled(
        id=first(about, "id", "instance_id") or trace.get("id") or task,
        model=model if isinstance(model, str) else None,
        task=build.filled(id=task) | trace.get("task", {}),
        labels=labels | build.only(about, "is_correct"),
        harness_errors=build.harness_errors(about.get("error")),
        metadata=metadata | build.filled(totals=totals),
    )
