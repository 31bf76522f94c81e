"""A model's name and labels that someone adds to a trace. They are kept apart, so that they outlast a new reading."""

import json
from dataclasses import replace

from ingest.hashing import digest
from ingest.readers import Record
from ingest.trace import Json, Trace


def with_additions(record: Record, added: Json) -> Record:
    """`added` may hold a `model` and `labels`, which win over the record's own."""
    if not added:
        return record
    original = record.original or json.dumps(record.trace.record, separators=(",", ":")).encode()
    trace = Trace(merged(record.trace.record, added))
    return replace(record, trace=trace, original=original, added=merged(record.added, added))


def merged(record: Json, added: Json) -> Json:
    result = record | added
    if "labels" in added:
        result["labels"] = (record.get("labels") or {}) | added["labels"]
    return result


def additions_between(before: Json, after: Json) -> Json:
    added: Json = {}
    if after.get("model") and after["model"] != before.get("model"):
        added["model"] = after["model"]
    earlier = {name: digest(value) for name, value in (before.get("labels") or {}).items()}
    labels = {name: value for name, value in (after.get("labels") or {}).items() if earlier.get(name) != digest(value)}
    if labels:
        added["labels"] = labels
    return added
