"""A study's hash-chained log. Write to it in the transaction that makes the change."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from ingest.trace import Json
from reviewer.models import Label, Study
from reviewer.models.results import LogEntry
from reviewer.studies import records
from scoring.results import hash_chain


def append(study: Study, kind: str, **ids_and_hashes: Any) -> None:
    extend(study, kind, [ids_and_hashes])


@transaction.atomic(savepoint=False)
def extend(study: Study, kind: str, entries: Iterable[Json]) -> None:
    lock(study)
    _extend_locked(study, kind, entries)


def lock(study: Study) -> None:
    """Writers queue on the study's row. A head that is read afterwards is the last entry that was committed."""
    Study.objects.select_for_update(no_key=True).values("pk").get(pk=study.pk)


def _extend_locked(study: Study, kind: str, entries: Iterable[Json]) -> None:
    number, previous = head(study)
    at = timezone.now().isoformat(timespec="seconds")
    rows = []
    for data in entries:
        number += 1
        previous = hash_chain.link(previous, number, at, kind, data)
        rows.append(LogEntry(study=study, number=number, at=at, kind=kind, data=data, hash=previous))
    LogEntry.objects.bulk_create(rows)


def head(study: Study) -> tuple[int, str]:
    """The last entry's number and hash. That hash stands for the whole study."""
    return study.log.order_by("number").values_list("number", "hash").last() or (0, hash_chain.START)


def start_entry(study: Study) -> Json:
    """It commits to the codebook, the design and the items. Call it once they are final."""
    items = hash_chain.fingerprint(*records.item_records(study.items))
    return {"design": hash_chain.fingerprint(records.study_record(study)), "items": items}


def closed(study: Study) -> None:
    append(study, "closed", pool=hash_chain.fingerprint(*records.pool_records(study)))


def labelled(study: Study, label: Label, item_id: int, reviewer: str) -> None:
    """Call it with the study's row locked."""
    given = (label.origin, label.answers, label.class_name, label.cited_steps, label.note)
    _extend_locked(study, "label", [_entry(records.label_record(item_id, reviewer, *given))])


def recorded(study: Study, kind: str, verdicts: Iterable[Json]) -> None:
    extend(study, kind, map(_entry, verdicts))


def _entry(verdict: Json) -> Json:
    return {"item": verdict["item"], "sha256": hash_chain.fingerprint(verdict)}
