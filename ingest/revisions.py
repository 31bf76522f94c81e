"""Store a trace again, changed. Lists show the new revision, and studies keep the one that they froze."""

from collections.abc import Iterable

from django.db import transaction

from ingest import ledger, zstd
from ingest.additions import additions_between, merged, with_additions
from ingest.job_kinds import JobKind
from ingest.locks import lock_for_storing
from ingest.models import Body, Original, Project, StoredTrace, TraceFields
from ingest.readers import Record
from ingest.store import (
    Packed,
    fields_of,
    insert,
    load,
    load_additions,
    load_original,
    pack,
    run_key,
    set_outcome,
    set_summary,
)
from ingest.trace import Json, Trace


@transaction.atomic
def revise(trace: StoredTrace, record: Json) -> StoredTrace | None:
    """Store a changed native record as the next revision of a trace, and have it scored.

    Returns None if the record is unchanged, or if the trace has been revised or deleted meanwhile. The revision keeps
    the trace's upload, original, decisions and notes. A changed `model` or `labels` outlasts a new reading.
    """
    project = lock_for_storing(trace.project_id)
    latest = project.traces.filter(pk=trace.pk, current=True).first()
    if not latest:
        return None
    added = additions_between(load(latest.pk).record, record)
    revisions = amend(project, [(latest, repack(latest, record, added))])
    return next(iter(revisions), None)


def repack(latest: StoredTrace, record: Json, added: Json) -> Packed:
    """Another record for the original of a stored trace."""
    changed = Record(latest.line, Trace(record), format=latest.format, original=load_original(latest))
    return pack(with_additions(changed, merged(load_additions(latest), added)))


def amend(project: Project, changes: Iterable[tuple[StoredTrace, Packed]]) -> list[StoredTrace]:
    """Add the revisions that no file brought, and have them scored. Needs `lock_for_storing`."""
    revisions = []
    for latest, packed in changes:
        if packed.row.digest == latest.digest:
            continue
        packed.row.amends_id = latest.amends_id or latest.pk
        packed.row.upload_id = latest.upload_id
        packed.row.take_place_of(latest)
        revisions.append(succeed(project, latest, packed))
    if revisions:
        ledger.enqueue(JobKind.SCORE, project.pk, trace_ids=[row.pk for row in revisions])
    return revisions


def succeed(project: Project, latest: StoredTrace, packed: Packed) -> StoredTrace:
    """Put a revision in the place of the latest one. Needs `lock_for_storing`."""
    row = packed.row
    row.replaces = latest
    row.family = latest.family  # which keeps it behind the same blinds
    row.run = _shared_run(project, latest, row.run)
    taken = set(project.traces.filter(digest=row.digest).values_list("occurrence", flat=True))
    row.occurrence = max(taken) + 1 if latest.occurrence in taken else latest.occurrence
    insert(project, [packed])
    project.traces.filter(pk=latest.pk).update(current=False, run=row.run)
    return row


def keep_only_difference(row: StoredTrace) -> None:
    """Drop an earlier revision. Needs `try_lock_alone`."""
    successor = row.replaced_by.pk
    for model in (Body, Original):
        texts = model.objects.in_bulk([row.pk, successor])
        if row.pk in texts and successor in texts:  # a native trace has no original
            data = zstd.difference(texts[row.pk].text(), texts[successor].text())
            model.objects.filter(pk=row.pk).update(data=data, base=successor)
    StoredTrace.objects.filter(pk=row.pk).update(dropped=True)


def make_whole(row: StoredTrace) -> None:
    """Give a dropped revision what it would be stored with today. The row must be locked."""
    for model in (Body, Original):
        for stored in model.objects.filter(pk=row.pk):
            model.objects.filter(pk=row.pk).update(data=zstd.compress(stored.text(), 1), base=None)
    trace = load(row.pk)
    set_summary(row, trace)
    set_outcome(row, trace.record.get("labels") or {}, row.project)
    row.dropped = False
    row.save()
    fields = fields_of(trace)
    fields.trace_id = row.pk
    TraceFields.objects.bulk_create([fields], ignore_conflicts=True)


def replace_original(latest: StoredTrace, data: bytes) -> None:
    """`data` is compressed. Needs `lock_for_storing`."""
    for earlier in Original.objects.filter(trace__replaced_by=latest, base=latest.pk).select_for_update(of=["self"]):
        earlier.data = zstd.difference(earlier.text(), zstd.decompress(data))
        earlier.save()
    Original.objects.filter(pk=latest.pk).update(data=data)


def lasting_run(trace: StoredTrace) -> str:
    """Its run's key, or the one that its first revision will give it."""
    return trace.run or run_key("trace", str(trace.pk))


def _shared_run(project: Project, latest: StoredTrace, named: str) -> str:
    """The key that ties the revisions together: the one that today's reader gives the run, if that is free."""
    runs = project.traces.exclude(run="")
    if not named or named == latest.run or runs.filter(run=named).exists():
        return lasting_run(latest)
    runs.filter(run=latest.run).update(run=named)
    return named
