"""From the values of one plain file to traces: find each value's format, and gather the entries of logs."""

import json
import tempfile
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

from ingest import limits
from ingest.readers.conversation.speakers import told_apart
from ingest.readers.format import Format, Log, Record, Rejected, Skipped, UnreadableFile
from ingest.readers.formats import FORMATS, LOGS
from ingest.readers.leftovers import count_left_out
from ingest.readers.native import KINDS, MALFORMED, BadRecord, is_plain, validate
from ingest.readers.values import Value, Values, parse
from ingest.readers.written_calls import with_written_calls
from ingest.trace import Json, Trace

ACCEPTED = "Accepted: JSON or JSON Lines with `messages` as in OpenAI chat, or from " + ", ".join(
    dict.fromkeys([each.name for each in FORMATS] + [each.name for each in LOGS])
)
# The wrong file would otherwise leave a rejection for each of its millions of lines.
PATIENCE = 1000
# A log can open with a few lines that say nothing of its format.
LONGEST_PREAMBLE = 20
IN_MEMORY = 4 * limits.MB
# Has the native shape, but leaves its calls in its text or its authors in their names.
PLAIN_CHAT = Format("OpenAI Chat", is_plain, lambda chat, _: chat | {"messages": told_apart(chat["messages"])})


def records(values: Values, skipped: Skipped) -> Iterator[Record | Rejected]:
    """Traces that are one record come as they are read; those of a log, when the file ends."""
    with tempfile.SpooledTemporaryFile(IN_MEMORY) as spool:
        logs, any_read = _Logs(spool), False
        for number, value in enumerate(_with_log_found(values, logs), 1):
            for found in [value] if isinstance(value, Rejected) else _recognise(value, logs, skipped):
                any_read = any_read or isinstance(found, Record)
                yield found
            if number == PATIENCE and not any_read and not logs.format:
                raise UnreadableFile(f"none of its first {PATIENCE:,} records is a trace, so the rest was not read")
        yield from logs.records(skipped)


def _with_log_found(values: Values, logs: "_Logs") -> Values:
    """Look past a log's opening lines for its format, so that they are read as its entries and not rejected."""
    opening: list[Value | Rejected] = []
    try:
        for value in islice(values, LONGEST_PREAMBLE):
            opening.append(value)
            if isinstance(value, Rejected):
                continue
            data = value.data
            if not isinstance(data, dict) or "messages" in data or _first_to_recognise(FORMATS, data):
                break
            logs.format = _first_to_recognise(LOGS, data)
            if logs.format or len(value.raw) > limits.MB:
                break
    except UnreadableFile:
        yield from opening
        raise
    yield from opening
    yield from values


def _recognise(value: Value, logs: "_Logs", skipped: Skipped) -> Iterator[Record | Rejected]:
    data, name = value.data, ""
    try:
        if isinstance(data, list):
            # An array of arrays: each inner one is a conversation, or a batch of entries.
            logs.inner_arrays += 1
            for item in data:
                inner = Value(value.line, item, _encode(item), (0, logs.inner_arrays))
                yield from _recognise(inner, logs, skipped)
        elif not isinstance(data, dict):
            raise BadRecord(f"the record must be an object, but is {KINDS.get(type(data), 'null')}")
        elif found := _format_of(data, logs.format):
            name = found.name
            parts = []
            for part in found.split(data):
                parts.append(part)
                yield _convert(found, part, value, skipped)
            _count_envelope(data, parts, skipped)
        elif "messages" in data:
            _check_size(len(value.raw))
            if _is_native(validate(data)):
                yield Record(value.line, Trace(data))
            else:
                yield _convert(PLAIN_CHAT, data, value, skipped)
        elif log := logs.format or _first_to_recognise(LOGS, data):
            name = log.name
            if not logs.add(log, value, skipped):
                skipped["records with no part of a trace"] += 1
        else:
            keys = ", ".join(key[:40] for key in list(data)[:8]) or "none"
            raise BadRecord(f"an object in no known format (its keys: {keys}). {ACCEPTED}")
    except MALFORMED as error:
        yield Rejected(value.line, _cause(name, error))


def _format_of(data: Json, log: Log | None) -> Any:
    if is_plain(data) or (log and log.claims(data)):
        return None
    return _first_to_recognise(FORMATS, data)


def _is_native(chat: Json) -> bool:
    return told_apart(chat["messages"]) is chat["messages"] and with_written_calls(chat, Skipped()) is chat


def _finished(converted: Json, skipped: Skipped) -> Trace:
    return Trace(with_written_calls(validate(converted), skipped))


def _count_envelope(whole: Json, parts: list[Json], skipped: Skipped) -> None:
    if not any(part is whole for part in parts):
        count_left_out(whole, parts, skipped)


def _first_to_recognise(formats: tuple[Any, ...], data: Json) -> Any:
    for each in formats:
        try:
            if each.recognises(data):
                return each
        except MALFORMED:
            continue
    return None


def _convert(found: Format, part: Json, value: Value, skipped: Skipped) -> Record | Rejected:
    try:
        original, left_out = value.raw if part is value.data else _encode(part), Skipped()
        _check_size(len(original))
        trace = _finished(found.convert(part, left_out), left_out)
        count_left_out(part, trace.record, left_out)
    except MALFORMED as error:
        return Rejected(value.line, _cause(found.name, error))
    skipped.update(+left_out)
    return Record(value.line, trace, format=found.name, original=original)


def read_log(log: Log, entries: list[tuple[int, bytes]], skipped: Skipped) -> Iterator[Record | Rejected]:
    """The trace of one run, from its entries and their line numbers. A damaged entry costs only itself."""
    try:
        yield from _convert_log(log, entries, skipped)
        return
    except MALFORMED:
        sound = []
    for entry in entries:
        try:
            _convert_log(log, [entry], Skipped())
            sound.append(entry)
        except MALFORMED as error:
            yield Rejected(entry[0], _cause(log.name, error))
    try:
        yield from _convert_log(log, sound, skipped) if sound else ()
    except MALFORMED as error:
        yield Rejected(sound[0][0], _cause(log.name, error))


def _convert_log(log: Log, entries: list[tuple[int, bytes]], skipped: Skipped) -> list[Record]:
    data, left_out = [parse(raw.decode())[0] for _, raw in entries], Skipped()
    found = []
    if (converted := log.convert(data, left_out)) is not None:
        original = b"".join(raw + b"\n" for _, raw in entries)
        found.append(Record(entries[0][0], _finished(converted, left_out), "", log.name, original, log.run(data)))
    count_left_out(data, converted, left_out)
    skipped.update(+left_out)
    return found


def grown(name: str, earlier: bytes, later: bytes) -> Record | Rejected | None:
    """The run that two originals in the format `name` hold between them. None when the later adds nothing."""
    before, after = ([(_encode(parse(raw.decode())[0]), raw) for raw in each.splitlines()] for each in (earlier, later))
    known, repeated = dict(before), dict(after)
    if repeated.keys() <= known.keys():
        return None
    entries = after if known.keys() <= repeated.keys() else before + [each for each in after if each[0] not in known]
    if sum(len(raw) for _, raw in entries) > limits.MAX_TRACE_MB * limits.MB:
        return Rejected(1, f"the run has grown {limits.over('MAX_TRACE_MB')}")
    log = next(log for log in LOGS if log.name == name)
    return list(read_log(log, [(1, raw) for _, raw in entries], Skipped()))[-1]


@dataclass
class _Logs:
    """Entries wait on disk until the file ends, since a trace's spans can be anywhere in it."""

    spool: IO[bytes]
    format: Log | None = None
    inner_arrays: int = 0
    # For each trace: the line, offset and size of each entry.
    places: dict[Any, "array[int]"] = field(default_factory=dict)

    def add(self, log: Log, value: Value, skipped: Skipped) -> int:
        """Returns how many entries the value held."""
        self.format = log
        entries = list(log.split(value.data))
        if not entries and not log.recognises(value.data):
            raise BadRecord(f"the file is in the {log.name} format, but this record is not")
        for key, entry in entries:
            one_line = entry is value.data and b"\n" not in value.raw and b"\r" not in value.raw
            raw = value.raw if one_line else _encode(entry)
            places = self.places.setdefault((key, value.array if log.one_per_array else None), array("q"))
            places.extend((value.line, self.spool.tell(), len(raw)))
            self.spool.write(raw)
        _count_envelope(value.data, [entry for _, entry in entries], skipped)
        return len(entries)

    def records(self, skipped: Skipped) -> Iterator[Record | Rejected]:
        for places in self.places.values():
            if sum(places[2::3]) > limits.MAX_TRACE_MB * limits.MB:
                yield Rejected(places[0], f"the run that starts here is {limits.over('MAX_TRACE_MB')}")
            elif self.format:
                entries = [(places[at], self._read(*places[at + 1 : at + 3])) for at in range(0, len(places), 3)]
                yield from read_log(self.format, entries, skipped)

    def _read(self, offset: int, size: int) -> bytes:
        self.spool.seek(offset)
        return self.spool.read(size)


def _encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _check_size(size: int) -> None:
    if size > limits.MAX_TRACE_MB * limits.MB:
        raise BadRecord(f"the record is {limits.over('MAX_TRACE_MB')}")


def _cause(name: str, error: Exception) -> str:
    if isinstance(error, BadRecord):
        return str(error)
    if isinstance(error, RecursionError):
        return f"nested {limits.over('MAX_NESTING')}"
    fault = f"it lacks the key {error}" if isinstance(error, KeyError) else f"a value has the wrong shape ({error})"
    return f"it looks like {name}, but {fault[:200]}"
