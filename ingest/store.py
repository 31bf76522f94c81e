"""Put traces into the database, and get them back."""

import json
import marshal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

from ingest import zstd
from ingest.models import Body, Original, Project, StoredTrace, Toolset, Upload
from ingest.readers import Record, Rejected
from ingest.readers.recognition import grown
from ingest.trace import SharedTools, Trace, fingerprint

NAME_LENGTH = 300
LOAD_BATCH = 200
KEY_LENGTH = 32
CACHED_TOOLS = 128
CACHED_TOOLS_BYTES = 200_000

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_canonical = json.JSONEncoder(separators=(",", ":"), check_circular=False, sort_keys=True).encode


class Tools(NamedTuple):
    data: bytes = b""
    digest: str = ""
    canonical: str = ""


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
    body = record.trace.record
    tools = Tools()
    if body.get("tools"):
        # Tools are often most of a trace and the same as in others.
        marshalled = fingerprint(body["tools"])
        tools = (_recent_tools if len(marshalled) < CACHED_TOOLS_BYTES else _encode_tools)(marshalled)
        body = body | {"tools": []}  # the key stays, so that it comes back in its place
    # The digest is that of the whole record with sorted keys, so that anyone can recompute it from an export.
    parts = {key: _canonical(body[key]) for key in sorted(body)} | ({"tools": tools.canonical} if tools.data else {})
    request = (body.get("request") or {}).get("sha256")
    row = StoredTrace(
        member=record.member[:NAME_LENGTH],
        line=record.line,
        format=record.format,
        digest=_hash("{" + ",".join(f"{_compact(key)}:{part}" for key, part in parts.items()) + "}"),
        occurrence=1,
        family=_hash(_compact([trace.model, request]) if request else parts["messages"])[:KEY_LENGTH],
        run=record.run and run_key(record.format, record.run),
        external_id="" if trace.id is None else str(trace.id)[:NAME_LENGTH],
        model=trace.model[:NAME_LENGTH],
        steps=len(body["messages"]),
    )
    original = record.original and zstd.compress(record.original, 1)
    return Packed(row, zstd.compress(_compact(body).encode(), 1), tools, original)


def _encode_tools(marshalled: bytes) -> Tools:
    tools = marshal.loads(marshalled)
    text = _compact(tools)
    return Tools(text.encode(), _hash(text), _canonical(tools))


_recent_tools = lru_cache(CACHED_TOOLS)(_encode_tools)


def run_key(format: str, run: str) -> str:
    return _hash(_compact([format, run]))[:KEY_LENGTH]


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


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
        Toolset(project=project, digest=digest, data=zstd.compress(data, 1))
        for digest, data in tools.items()
        if digest not in ids
    )
    return ids | {toolset.digest: toolset.pk for toolset in created}


def load(trace_id: int) -> Trace:
    return next(load_many([trace_id]))[1]


def load_original(trace: StoredTrace) -> bytes:
    """The record in the format of its file."""
    original = Original.objects.filter(pk=trace.pk).first()
    return zstd.decompress(original.data) if original else _compact(load(trace.pk).record).encode()


def load_many(trace_ids: Iterable[int], *, read_only: bool = False) -> Iterator[tuple[int, Trace]]:
    """Each id with its trace, in the order given, a few in memory at a time. Traces may share their `tools`.

    A caller that changes nothing can share them with earlier calls too, which saves parsing them again.
    """
    unpack_tools = _shared_tools if read_only else _unpack
    ids = iter(trace_ids)
    while batch := list(islice(ids, LOAD_BATCH)):
        bodies = Body.objects.in_bulk(batch)
        toolsets = Toolset.objects.filter(pk__in={body.toolset_id for body in bodies.values()})
        tools = {pk: unpack_tools(bytes(data)) for pk, data in toolsets.values_list("pk", "data")}
        for body in (bodies[pk] for pk in batch if pk in bodies):
            record = _unpack(body.data)
            if body.toolset_id:
                record["tools"] = tools[body.toolset_id]
            yield body.pk, Trace(record)


def _shared_tools(data: bytes) -> Any:
    text = zstd.decompress(data)
    return _parse_tools(text) if len(text) < CACHED_TOOLS_BYTES else json.loads(text)


@lru_cache(CACHED_TOOLS)
def _parse_tools(text: bytes) -> SharedTools:
    return SharedTools(json.loads(text))


def _unpack(data: bytes | memoryview) -> Any:
    return json.loads(zstd.decompress(data))
