"""Put traces into the database, and get them back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from ingest import zstd
from ingest.hashing import digest, ordered_digest, text_digest
from ingest.models import Body, Original, Project, StoredTrace, Toolset, Upload
from ingest.readers import Record, Rejected
from ingest.readers.recognition import grown
from ingest.trace import Trace

NAME_LENGTH = 300
LOAD_BATCH = 200
KEY_LENGTH = 32

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Tools(NamedTuple):
    data: bytes = b""
    digest: str = ""


@dataclass
class Packed:
    """A record made ready outside the transaction, which keeps SQLite's write lock short."""

    row: StoredTrace
    body: bytes
    tools: Tools
    original: bytes

    @property
    def size(self) -> int:
        return len(self.body) + len(self.tools.data) + len(self.original)


def pack(record: Record) -> Packed:
    trace = record.trace
    body = trace.record
    tools = Tools()
    if body.get("tools"):
        # Tools are often most of a trace and the same as in others, so they are stored apart.
        text = _compact(body["tools"])
        tools = Tools(text.encode(), text_digest(text))
        body = body | {"tools": []}  # the key stays, so that it comes back in its place
    row = StoredTrace(
        member=record.member[:NAME_LENGTH],
        line=record.line,
        format=record.format,
        digest=digest(trace.record),  # of the whole record, so that anyone can recompute it from an export
        occurrence=1,
        family=_family(trace),
        run=record.run and run_key(record.format, record.run),
        external_id="" if trace.id is None else str(trace.id)[:NAME_LENGTH],
        model=trace.model[:NAME_LENGTH],
        steps=len(body["messages"]),
    )
    original = record.original and zstd.compress(record.original, 1)
    return Packed(row, zstd.compress(_compact(body).encode(), 1), tools, original)


def _family(trace: Trace) -> str:
    request = trace.record.get("request") or {}
    if request.get("sha256"):
        return ordered_digest([trace.model, request["sha256"]])[:KEY_LENGTH]
    return digest(trace.record["messages"])[:KEY_LENGTH]


def run_key(format: str, run: str) -> str:
    return digest([format, run])[:KEY_LENGTH]


def store(upload: Upload, batch: Sequence[Packed]) -> tuple[list[StoredTrace], list[Rejected]]:
    """Store those traces that the project does not have yet. Call it in a transaction."""
    # Two uploads of one file must not both find a trace missing.
    project = Project.objects.select_for_update(no_key=True).get(pk=upload.project_id)
    runs = project.traces.filter(run__in={packed.row.run for packed in batch if packed.row.run}).exclude(run="")
    known = set(runs.values_list("run", flat=True))
    fresh: list[Packed] = []
    continued: list[Packed] = []
    for packed in batch:
        (continued if packed.row.run and packed.row.run in known else fresh).append(packed)
        known.add(packed.row.run)
    rows = _insert(project, upload, fresh)
    refused = []
    for packed in continued:
        latest = runs.filter(run=packed.row.run).order_by("pk").last()
        outcome = _revise(project, upload, latest, packed) if latest else _insert(project, upload, [packed])
        if isinstance(outcome, Rejected):
            refused.append(outcome)
        else:
            rows += outcome
    return rows, refused


def _revise(project: Project, upload: Upload, latest: StoredTrace, more: Packed) -> list[StoredTrace] | Rejected:
    """Add entries to a stored run. If that changes its trace, the result is a new revision."""
    whole = grown(more.row.format, load_original(latest), zstd.decompress(more.original))
    if whole is None:
        return []
    whole = replace(whole, line=more.row.line, member=more.row.member)
    if isinstance(whole, Rejected):
        return whole
    revision = pack(whole)
    revision.row.replaces = latest
    revision.row.family = latest.family
    if rows := _insert(project, upload, [revision]):
        StoredTrace.objects.filter(pk=latest.pk).update(current=False)
    else:
        # Entries that add nothing yet may still link later ones to their parents.
        Original.objects.filter(pk=latest.pk).update(data=revision.original)
    return rows


def _insert(project: Project, upload: Upload, batch: Sequence[Packed]) -> list[StoredTrace]:
    same_digest = project.traces.filter(digest__in={packed.row.digest for packed in batch})
    known = set(same_digest.values_list("digest", "occurrence"))
    new = []
    for packed in batch:
        identity = (packed.row.digest, packed.row.occurrence)
        if identity not in known:
            known.add(identity)
            packed.row.project_id = project.pk
            packed.row.upload_id = upload.pk
            new.append(packed)
    toolsets = _toolset_ids(project, {packed.tools.digest: packed.tools.data for packed in new if packed.tools.data})
    rows = StoredTrace.objects.bulk_create(packed.row for packed in new)
    Body.objects.bulk_create(
        Body(trace_id=packed.row.pk, toolset_id=toolsets.get(packed.tools.digest), data=packed.body) for packed in new
    )
    Original.objects.bulk_create(Original(pk=packed.row.pk, data=packed.original) for packed in new if packed.original)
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
    return next(load_many([trace_id]))[1]


def load_original(trace: StoredTrace) -> bytes:
    """The record in the format of its file."""
    original = Original.objects.filter(pk=trace.pk).first()
    return zstd.decompress(original.data) if original else _compact(load(trace.pk).record).encode()


def load_many(trace_ids: Iterable[int]) -> Iterator[tuple[int, Trace]]:
    """Each id with its trace, in the order given, a few in memory at a time. Traces may share their `tools`."""
    ids = iter(trace_ids)
    while batch := list(islice(ids, LOAD_BATCH)):
        bodies = Body.objects.in_bulk(batch)
        toolsets = Toolset.objects.filter(pk__in={body.toolset_id for body in bodies.values()})
        # Shared within a batch: parsing them for each trace adds nearly half to the work of an export.
        tools = {pk: _unpack(data) for pk, data in toolsets.values_list("pk", "data")}
        for body in (bodies[pk] for pk in batch if pk in bodies):
            record = _unpack(body.data)
            if body.toolset_id:
                record["tools"] = tools[body.toolset_id]
            yield body.pk, Trace(record)


def _unpack(data: bytes | memoryview) -> Any:
    return json.loads(zstd.decompress(data))
