"""Read each current trace's original with today's readers, and store what differs as a new revision."""

import io
from dataclasses import dataclass, field
from operator import attrgetter

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from ingest import ledger
from ingest.additions import with_additions
from ingest.batching import by_bytes
from ingest.locks import lock_for_storing
from ingest.models import Job, Project, StoredTrace
from ingest.readers import Record, Rejected, UnreadableFile, read
from ingest.revisions import amend
from ingest.store import Packed, load_additions, load_original, pack
from ingest.summaries import catch_up
from ingest.trace import Json
from ingest.uploads import store_batch
from reviewer.models.reading import Rereading, RereadTrace

BATCH = 50
COMPARED = "format external_id model task outcome steps tool_calls failed_calls tokens cost seconds partly_read"


@dataclass
class Reading:
    trace: StoredTrace
    revision: Packed | None = None
    # Today's reader may find several traces where an older one saw one.
    others: list[Packed] = field(default_factory=list)
    error: str = ""

    @property
    def size(self) -> int:
        return sum(each.size for each in (self.revision, *self.others) if each)


def read_again(job: Job) -> None:
    catch_up(job)
    rereading = Rereading.objects.get(project_id=job.project_id)
    while batch := _next_batch(rereading):
        rereading.reached = batch[-1].trace.pk
        with ledger.holding(job):
            _store(lock_for_storing(job.project_id), rereading, batch)
            Rereading.objects.filter(pk=rereading.pk).update(reached=rereading.reached, read=F("read") + len(batch))
            ledger.progressed(job)
    with ledger.holding(job):
        Rereading.objects.filter(pk=rereading.pk).update(finished=timezone.now())
        ledger.finish(job)


def _waiting(rereading: Rereading) -> QuerySet[StoredTrace]:
    """A trace that the gate ruled on stays as it was proposed."""
    traces = StoredTrace.objects.filter(project_id=rereading.project_id, current=True, gate_decision=None)
    its_own = Exists(rereading.traces.filter(trace=OuterRef("pk")))
    return traces.filter(~its_own, pk__gt=rereading.reached).order_by("pk")


def _next_batch(rereading: Rereading) -> list[Reading]:
    readings = map(_read, _waiting(rereading)[:BATCH])
    return next(by_bytes(readings, attrgetter("size")), [])


def _read(trace: StoredTrace) -> Reading:
    try:
        found = list(read(io.BytesIO(load_original(trace))))
    except UnreadableFile as error:
        return Reading(trace, error=str(error))
    except StopIteration:  # it was deleted just now
        return Reading(trace)
    added = load_additions(trace)
    packed = [pack(with_additions(each, added)) for each in found if isinstance(each, Record)]
    if not packed:
        causes = [each.cause for each in found if isinstance(each, Rejected)]
        return Reading(trace, error=causes[0] if causes else "it holds no trace")
    packed.sort(key=lambda each: each.row.run != trace.run)
    return Reading(trace, packed[0], packed[1:])


def _store(project: Project, rereading: Rereading, batch: list[Reading]) -> None:
    # One that was revised meanwhile comes up again under its new id.
    current = project.traces.filter(current=True).in_bulk([each.trace.pk for each in batch])
    readings = [(current[each.trace.pk], each) for each in batch if each.trace.pk in current]
    revisions = amend(project, [(trace, each.revision) for trace, each in readings if each.revision])
    rows = [RereadTrace(trace=row, changes=_changes(row.replaces, row)) for row in revisions]
    for trace, each in readings:
        if each.error:
            rows.append(RereadTrace(trace=trace, error=each.error))
        for other in each.others:
            other.row.take_place_of(trace)
        if each.others:
            store_batch(trace.upload, [*each.others], bytes_read=trace.upload.bytes_read)
            rows += (RereadTrace(trace=new.row, changes=_changes(None, new.row)) for new in each.others if new.row.pk)
    for row in rows:
        row.rereading = rereading
    RereadTrace.objects.bulk_create(rows)


def _changes(before: StoredTrace | None, after: StoredTrace) -> Json:
    pairs = {name: [getattr(before, name, None), getattr(after, name)] for name in COMPARED.split()}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
