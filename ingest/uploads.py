"""Accept a file, then read it on a worker in batches."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from django.core.files import File
from django.db import transaction
from django.db.models import F

from ingest import ledger, limits
from ingest.batching import BATCH_BYTES
from ingest.completion import Completion
from ingest.intake import Intake
from ingest.job_kinds import JobKind
from ingest.models import Job, Project, Rejection, Upload
from ingest.readers import Record, Rejected, Skipped, UnreadableFile
from ingest.store import NAME_LENGTH, Packed, pack
from ingest.summaries import catch_up

BATCH_RECORDS = 200
READ_STRIKES = 3
LONG_READ_BYTES = 2 * limits.MB
SKIPPED_KINDS = 50

Batch = list[Packed | Rejected]


def accept_upload(project: Project, file: File, completion: Completion | None = None) -> Upload:
    upload = Upload(project=project, name=(file.name or "upload")[:NAME_LENGTH], size=file.size)
    upload.file.save("", file, save=False)
    queue = ledger.LONG_QUEUE if upload.size > LONG_READ_BYTES else ledger.DEFAULT_QUEUE
    beside = completion.as_arguments() if completion else {}
    with transaction.atomic():
        upload.save()
        ledger.enqueue(JobKind.READ_UPLOAD, project.pk, queue=queue, upload_id=upload.pk, **beside)
    return upload


def read_upload(job: Job, upload_id: int, **beside: str) -> None:
    # Traces that are about to be deleted would pass for duplicates of this file's.
    if Upload.objects.filter(project_id=job.project_id, deleting=True).exists():
        ledger.postpone(job, ledger.RETRY_DELAY)
        return
    catch_up(job)
    upload = Upload.objects.get(pk=upload_id)
    error = ""
    skipped = Skipped()
    Upload.objects.filter(pk=upload_id).update(started=True)
    try:
        if job.strikes >= READ_STRIKES:
            raise UnreadableFile("reading it crashed a worker several times; the server's log says where")
        with upload.file.open("rb") as file:
            records = Completion(**beside).read(file, skipped)
            for rank, batch in enumerate(batches(records, skip=upload.records_read)):
                with ledger.holding(job):
                    store_batch(upload, batch, rank, bytes_read=file.tell())
                    if batch:
                        Upload.objects.filter(pk=upload_id).update(records_read=F("records_read") + len(batch))
                        ledger.progressed(job)
    except UnreadableFile as unreadable:
        error = str(unreadable)
    except FileNotFoundError:  # the ledger would take this for an outage, and retry without end
        error = "a worker could not find the stored file; upload it again"
    upload.refresh_from_db()
    if not error and not upload.stored and not upload.duplicates:
        first = upload.rejections.first()
        if first:
            error = f"it holds no trace. {first}"
        elif skipped:
            error = "it holds no trace"
        else:
            error = "it is empty"
    with ledger.holding(job):
        Upload.objects.filter(pk=upload_id).update(all_read=True, error=error, skipped=commonest(skipped))
        ledger.finish(job)


def commonest(skipped: Skipped) -> dict[str, int]:
    """The file names these kinds, so there can be any number of them, of any length."""
    kept = Skipped()
    for place, (kind, count) in enumerate((+skipped).most_common()):
        kept[kind[:100] if place < SKIPPED_KINDS else "others"] += count
    return dict(kept)


def batches(records: Iterable[Record | Rejected], skip: int) -> Iterator[Batch]:
    """A resumed read still hashes the records that it skips, to number later replicates the same way."""
    batch: Batch = []
    size = 0
    try:
        for index, entry in enumerate(_numbered(records)):
            if index >= skip:
                batch.append(entry)
                size += entry.size if isinstance(entry, Packed) else 0
            if len(batch) >= BATCH_RECORDS or size >= BATCH_BYTES:
                yield batch
                batch = []
                size = 0
    except UnreadableFile:
        yield batch  # what came before the damage is kept
        raise
    yield batch


def _numbered(records: Iterable[Record | Rejected]) -> Iterator[Packed | Rejected]:
    """Count the replicates of each file in a scratch database, which goes to disk as it grows."""
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (key BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID")
        member = ""
        files = 0
        position = 0
        for record in records:
            if record.member != member:
                member = record.member
                files += 1
                position = 0
            position += 1
            if isinstance(record, Rejected):
                yield record
                continue
            packed = pack(record)
            row = packed.row
            row.position = position
            row.occurrence = _count(seen, files, row.digest)
            packed.copy = _count(seen, files, row.source) if record.original else row.occurrence
            yield packed


def _count(seen: sqlite3.Connection, file: int, digest: str) -> int:
    """How often the file has held this hash, this time included."""
    key = file.to_bytes(4) + bytes.fromhex(digest)
    [earlier] = seen.execute("SELECT times FROM seen WHERE key = ?", [key]).fetchone() or [0]
    seen.execute("REPLACE INTO seen VALUES (?, ?)", [key, earlier + 1])
    return earlier + 1


def store_batch(upload: Upload, batch: Batch, rank: int = 0, bytes_read: int = 0) -> None:
    """Store traces and rejections, count them on their upload, and have the traces scored. Needs a transaction."""
    intake = Intake(upload)
    intake.take([entry for entry in batch if isinstance(entry, Packed)])
    stored = intake.stored
    refused = intake.refused + [entry for entry in batch if isinstance(entry, Rejected)]
    Rejection.objects.bulk_create(
        Rejection(upload=upload, member=each.member[:NAME_LENGTH], line=each.line, cause=each.cause) for each in refused
    )
    Upload.objects.filter(pk=upload.pk).update(
        stored=F("stored") + len(stored),
        duplicates=F("duplicates") + len(batch) - len(stored) - len(refused),
        rejected=F("rejected") + len(refused),
        bytes_read=bytes_read,
    )
    if stored:
        trace_ids = [row.pk for row in stored]
        ledger.enqueue(JobKind.SCORE, upload.project_id, rank=rank + 1, trace_ids=trace_ids)
