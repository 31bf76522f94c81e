"""Spans, out of the envelopes and spellings of OTLP, Tempo, Jaeger, Phoenix and the SDKs' own dumps."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.trace import Json

ENVELOPES = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records"),
    *("spans", "data", "trace", "traces", "result"),
)
TRACE_ID = ("traceId", "trace_id", "traceID", "context.trace_id")
SPAN_ID = ("spanId", "span_id", "spanID", "context.span_id")
PARENT_ID = ("parentSpanId", "parent_span_id", "parentSpanID", "parent_id", "parent.span_id")
START = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
END = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
WRITTEN = ("timeUnixNano", "time_unix_nano", "timestamp", "observedTimeUnixNano", "observed_timestamp")
RECORD_KEYS = {"body", "eventName", "event_name", "timeUnixNano", "time_unix_nano", "observedTimeUnixNano"}
LOG_RECORDS = "its log records"


def find(value: Any, resource: Any = None) -> Iterator[Json]:
    """Each span or log record, given the resource of its envelope."""
    for each in build.listed(value):
        if not isinstance(each, dict):
            continue
        if _get(each, *SPAN_ID) is not None or _is_record_outside_spans(each):
            yield build.filled(resource=resource) | each
            continue
        for key in ENVELOPES:
            yield from find(each.get(key), each.get("resource") or resource)


def _is_record_outside_spans(entry: Json) -> bool:
    return "attributes" in entry and not {"timeUnixNano", "observedTimeUnixNano"}.isdisjoint(entry)


def is_log_record(entry: Json) -> bool:
    """A record names the span that it was written in, and has no start of its own."""
    return first(entry, *START) is None and not RECORD_KEYS.isdisjoint(entry)


def event_name(record: Json) -> str:
    return str(first(record, "eventName", "event_name") or Attributes(record).get("event.name") or "")


def is_wanted(entry: Json) -> bool:
    """An application logs much else, and only GenAI records hold a conversation."""
    if not is_log_record(entry) or event_name(entry).startswith("gen_ai."):
        return True
    return Attributes(entry).get("gen_ai.input.messages", "gen_ai.output.messages") is not None


def with_log_records(found: list[Json], records: list[Json]) -> list[Json]:
    """The spans, with each record as an event of its span. A span that has not arrived gets a stand-in."""
    written_in: defaultdict[str, list[Json]] = defaultdict(list)
    for record in sorted(records, key=_written):
        written_in[span_id(record)].append(record)
    arrived = set(map(span_id, found))
    stand_ins = [
        {"spanId": id, "startTime": first(held[0], *WRITTEN), "endTime": first(held[-1], *WRITTEN)}
        for id, held in written_in.items()
        if id not in arrived
    ]
    return [span | {LOG_RECORDS: written_in[span_id(span)]} for span in found + stand_ins]


def _written(record: Json) -> tuple[float, str]:
    """Seconds as a float are too coarse to order a burst of records, so the digits break ties."""
    time = first(record, *WRITTEN)
    return build.seconds(time), str(time)


def _get(span: Json, *paths: str) -> Any:
    """A data frame's columns have the dots in their names."""
    return next((span[path] for path in paths if span.get(path) is not None), first(span, *paths))


def trace_id(span: Json) -> str:
    return _hex(_get(span, *TRACE_ID), 32)


def span_id(span: Json) -> str:
    return _hex(_get(span, *SPAN_ID), 16)


def parent_id(span: Json) -> str:
    return _hex(_get(span, *PARENT_ID) or build.head(span.get("references")).get("spanID"), 16)


def _hex(value: Any, digits: int) -> str:
    if isinstance(value, int):
        return f"{value:0{digits}x}"
    text = str(value or "")
    return base64.b64decode(text).hex() if text.endswith("=") else text.lower().removeprefix("0x")


def times(span: Json) -> tuple[float, float]:
    start = build.seconds(first(span, *START))
    microseconds = span["duration"] if isinstance(span.get("duration"), int) else 0
    return start, build.seconds(first(span, *END)) or start + microseconds / 1e6


def error(span: Json, attributes: "Attributes") -> Any:
    """Its message if it has one, or whether it failed."""
    code = (
        first(span, "status.code", "status.status_code", "status_code")
        or _bare(span.get("status"))
        or attributes.get("otel.status_code")
    )
    if code != 2 and "ERROR" not in str(code).upper() and not attributes.get("error.type", "error"):
        return None
    raised = (each.get("exception.message") for _, each in events(span))
    return first(span, "status.message", "status.description", "status_message") or next(filter(None, raised), True)


def _bare(status: Any) -> str:
    return status if isinstance(status, str) else ""


def events(span: Json) -> Iterator[tuple[str, "Attributes"]]:
    for event in build.listed(build.decoded(first(span, "events", "span_events", "logs") or None)):
        attributes = Attributes(event)
        yield str(first(event, "name", "event_name") or attributes.get("event")), attributes
    for record in span.get(LOG_RECORDS, []):
        attributes = Attributes(record)
        attributes.values |= build.filled(**{"gen_ai.event.content": _plain(record.get("body"))})
        yield event_name(record), attributes


class Attributes:
    """The attributes of a span, an event or a resource."""

    def __init__(self, owner: Json) -> None:
        given = build.decoded(first(owner, "attributes", "span_attributes", "tags", "fields")) or {}
        if isinstance(given, list):
            self.values = {each["key"]: _plain(each.get("value")) for each in given if not isinstance(each, str)}
        else:
            columns = {key[11:]: value for key, value in owner.items() if key.startswith("attributes.")}
            self.values = dict(_with_dotted_children(given | columns))

    def get(self, *names: str) -> Any:
        return next((self.values[name] for name in names if self.values.get(name) not in (None, "")), None)

    def listing(self, name: str) -> list[Any]:
        """A list that was flattened into keys such as `name.0.role`."""
        inside = ((key[len(name) + 1 :], value) for key, value in self.values.items() if key.startswith(f"{name}."))
        tree = nested({key: value for key, value in inside if key[:1].isdecimal()})
        return build.listed(_with_lists(tree) if tree else build.decoded(self.get(name)))


def nested(flat: Json) -> Json:
    """`{"a.b": 1}` as `{"a": {"b": 1}}`."""
    tree: Json = {}
    for key, value in flat.items():
        *path, last = key.split(".")
        branch = tree
        for part in path:
            if not isinstance(branch.get(part), dict):
                branch[part] = {}
            branch = branch[part]
        branch.setdefault(last, value)
    return tree


def _with_dotted_children(values: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield prefix + key, value
        if isinstance(value, dict):
            yield from _with_dotted_children(value, f"{prefix}{key}.")


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() for key in tree):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _with_lists(child) for key, child in tree.items()}


def _plain(value: Any) -> Any:
    """OTLP's AnyValue as an ordinary one."""
    if not isinstance(value, dict) or not all(kind.lower().endswith("value") for kind in value):
        return value
    for kind, inner in value.items():
        if kind.startswith("array"):
            return [_plain(each) for each in inner.get("values") or []]
        if kind.startswith("kvlist"):
            return {each["key"]: _plain(each.get("value")) for each in inner.get("values") or []}
        if inner is not None:
            return int(inner) if kind.startswith("int") else inner
    return None
