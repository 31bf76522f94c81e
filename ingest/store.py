"""Put traces into the database, and get them back."""

import io
import json
import marshal
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from django.db.models.functions import Coalesce, Length

from ingest import zstd
from ingest.batching import BATCH_ROWS, by_bytes, by_count
from ingest.hashing import canonical, digest, digest_of_parts, ordered_digest, text_digest
from ingest.models import Body, Original, Project, StoredTrace, Toolset, TraceFields
from ingest.paths import as_number, first_words, flatten
from ingest.readers import Record
from ingest.readers.values import parse
from ingest.summary import outcome, summarise
from ingest.trace import Json, Trace

NAME_LENGTH = 300
KEY_LENGTH = 32
COMPARED_ENTRIES = 5
CACHED_TOOLS = 128
CACHED_TOOLS_BYTES = 200_000
SUMMARY_COLUMNS = (
    "task",
    "outcome",
    "tool_calls",
    "failed_calls",
    "tokens",
    "cost",
    "seconds",
    "started",
    "partly_read",
)
NOT_BLANK = re.compile(r"[^\s\ufeff]")

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Tools(NamedTuple):
    data: bytes = b""
    digest: str = ""
    canonical: str = ""


class Bodies(NamedTuple):
    """Some traces as they are stored, with their compressed lists of tools by id."""

    rows: list[Body]
    toolsets: dict[int, bytes | memoryview]


@dataclass
class Packed:
    """A record made ready outside the transaction, which keeps SQLite's write lock short."""

    row: StoredTrace
    body: bytes
    tools: Tools
    original: bytes
    added: Json
    labels: Json
    # The source keys that a log's first entries would have alone.
    entries: list[str]
    fields: TraceFields
    # Which of the records with this original in its file it is, from 1. 0 for what came in no file.
    copy: int = 0

    @property
    def size(self) -> int:
        return len(self.body) + len(self.tools.data) + len(self.original)


def pack(record: Record) -> Packed:
    trace = record.trace
    body = trace.record
    tools = Tools()
    parts = {}
    if body.get("tools"):
        # Tools are often most of a trace and the same as in others, so they are stored apart.
        tools = _tools(body["tools"])
        parts["tools"] = tools.canonical
        body = body | {"tools": []}  # the key stays, so that it comes back in its place
    parts = {key: canonical(value) for key, value in body.items()} | parts
    row = StoredTrace(
        member=record.member[:NAME_LENGTH],
        line=record.line,
        format=record.format,
        digest=digest_of_parts(parts),  # of the whole record, so that anyone can recompute it from an export
        occurrence=1,
        family=_family(trace, parts["messages"]),
        run=record.run and run_key(record.format, record.run),
        external_id="" if trace.id is None else str(trace.id)[:NAME_LENGTH],
        model=trace.model[:NAME_LENGTH],
        steps=len(body["messages"]),
    )
    row.source = source_key(record.original) if record.original else row.digest[:KEY_LENGTH]
    set_summary(row, trace)
    original = record.original and zstd.compress(record.original, 1)
    labels = body.get("labels") or {}
    entries = []
    if record.run:
        entries = [source_key(entry) for entry in islice(io.BytesIO(record.original), COMPARED_ENTRIES)]
    compressed = zstd.compress(_compact(body).encode(), 1)
    return Packed(row, compressed, tools, original, record.added, labels, entries, fields_of(trace))


def _tools(listed: list[Json]) -> Tools:
    # Unlike `==`, these bytes tell 1 from 1.0 and one order of keys from another. Version 2 ignores sharing.
    exact = marshal.dumps(listed, 2)
    return _recent_tools(exact) if len(exact) < CACHED_TOOLS_BYTES else _spell_tools(exact)


def _spell_tools(exact: bytes) -> Tools:
    listed = marshal.loads(exact)
    text = _compact(listed)
    return Tools(text.encode(), text_digest(text), canonical(listed))


# Spelling each trace's tools afresh takes a fifth of the time to read an upload.
_recent_tools = lru_cache(CACHED_TOOLS)(_spell_tools)


def set_summary(row: StoredTrace, trace: Trace) -> None:
    summary = summarise(trace)
    for column in SUMMARY_COLUMNS:
        setattr(row, column, getattr(summary, column))
    row.task = summary.task and summary.task[:NAME_LENGTH]
    row.task_number = as_number(row.task or "")


def fields_of(trace: Trace) -> TraceFields:
    texts, numbers = flatten(trace.record)
    return TraceFields(first_words=first_words(trace), texts=texts, numbers=numbers)


def set_outcome(row: StoredTrace, labels: Json, project: Project) -> None:
    """Apart from the summary, since the project's path holds still only under `lock_for_storing`."""
    if project.outcome_path:
        row.outcome = outcome(Trace({"labels": labels}), project.outcome_path)


def source_key(original: bytes) -> str:
    """Of what the original says, however it was spaced. One record hashes alike whichever reader claims it."""
    text = original.decode(errors="replace")
    values = []
    try:
        end = 0
        while start := NOT_BLANK.search(text, end):
            value, end = parse(text, start.start())
            values.append(value)
        return digest(values[0] if len(values) == 1 else values)[:KEY_LENGTH]
    except (ValueError, RecursionError):  # what a reader skips can be nested deeper than a trace
        return text_digest(text)[:KEY_LENGTH]


def _family(trace: Trace, messages: str) -> str:
    request = trace.record.get("request") or {}
    if request.get("sha256"):
        return ordered_digest([trace.model, request["sha256"]])[:KEY_LENGTH]
    return text_digest(messages)[:KEY_LENGTH]


def run_key(format: str, run: str) -> str:
    return digest([format, run])[:KEY_LENGTH]


def insert(project: Project, new: Sequence[Packed]) -> list[StoredTrace]:
    """Each row must name its upload. Needs `lock_for_storing`."""
    for packed in new:
        packed.row.project_id = project.pk
        set_outcome(packed.row, packed.labels, project)
    toolsets = _toolset_ids(project, {packed.tools.digest: packed.tools.data for packed in new if packed.tools.data})
    rows = StoredTrace.objects.bulk_create(packed.row for packed in new)
    Body.objects.bulk_create(
        Body(trace_id=packed.row.pk, toolset_id=toolsets.get(packed.tools.digest), data=packed.body) for packed in new
    )
    for packed in new:
        packed.fields.trace_id = packed.row.pk
    TraceFields.objects.bulk_create(packed.fields for packed in new)
    Original.objects.bulk_create(
        Original(pk=packed.row.pk, data=packed.original, added=packed.added) for packed in new if packed.original
    )
    return rows


def _toolset_ids(project: Project, tools: dict[str, bytes]) -> dict[str, int]:
    ids = dict(Toolset.objects.filter(project=project, digest__in=tools).values_list("digest", "pk"))
    created = Toolset.objects.bulk_create(
        Toolset(project=project, digest=key, data=zstd.compress(data, 1))
        for key, data in tools.items()
        if key not in ids
    )
    return ids | {toolset.digest: toolset.pk for toolset in created}


def load(trace_id: int) -> Trace:
    return next(_parsed(_bodies([trace_id])))[1]


def load_original(trace: StoredTrace) -> bytes:
    """The record in the format of its file."""
    original = Original.objects.filter(pk=trace.pk).first()
    return original.text() if original else _compact(load(trace.pk).record).encode()


def load_additions(trace: StoredTrace) -> Json:
    return Original.objects.filter(pk=trace.pk).values_list("added", flat=True).first() or {}


def load_many(trace_ids: Iterable[int]) -> Iterator[tuple[int, Trace]]:
    """Each id with its trace, in the order given, a few in memory at a time. Traces may share their `tools`."""
    for batch in body_batches(trace_ids):
        yield from _parsed(batch)


def body_batches(trace_ids: Iterable[int]) -> Iterator[Bodies]:
    """The traces that still exist, in the order given."""
    # Neither database reads a value to learn its length.
    size = Length("data") + Coalesce(Length("toolset__data"), 0)
    for ids in by_count(trace_ids, BATCH_ROWS):
        sizes = dict(Body.objects.filter(pk__in=ids).values_list("pk", size))
        yield from map(_bodies, by_bytes(filter(sizes.get, ids), sizes.__getitem__))


def _bodies(trace_ids: list[int]) -> Bodies:
    found = Body.objects.in_bulk(trace_ids)
    toolsets = Toolset.objects.filter(pk__in={body.toolset_id for body in found.values()})
    return Bodies([found[pk] for pk in trace_ids if pk in found], dict(toolsets.values_list("pk", "data")))


def _parsed(batch: Bodies) -> Iterator[tuple[int, Trace]]:
    # Shared within a batch: parsing them for each trace adds nearly half to the work of an export.
    texts = {pk: zstd.decompress(data) for pk, data in batch.toolsets.items()}
    tools = {pk: json.loads(text) for pk, text in texts.items()}
    for body in batch.rows:
        record = json.loads(body.text())
        if body.toolset_id:
            record["tools"] = tools[body.toolset_id]
        yield body.pk, Trace(record, texts[body.toolset_id] if body.toolset_id else b"")
