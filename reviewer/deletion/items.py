"""What a study keeps of an item whose trace is deleted: enough to give the same figures, and to be verified."""

from collections import defaultdict

from django.db.models import QuerySet

from ingest.models import StoredTrace
from reviewer.models import Item, Study
from reviewer.models.results import DeletedItem
from reviewer.studies import log, records
from scoring.results.hash_chain import emptied


def retire_items(traces: QuerySet[StoredTrace], user_id: int) -> None:
    held = Item.objects.filter(trace__in=traces)
    # Whoever labels or adjudicates takes the study's lock, so nothing joins an item once it has been copied.
    for study in Study.objects.select_for_update(no_key=True).filter(pk__in=held.values("study")).order_by("pk"):
        items = held.filter(study=study)
        labels = defaultdict(list)
        adjudications = defaultdict(list)
        for each in records.label_records(items):
            labels[each["item"]].append(emptied(each))
        for each in records.adjudication_records(items):
            adjudications[each["item"]].append(emptied(each))
        kept = DeletedItem.objects.bulk_create(
            DeletedItem(study=study, item=pk, record=emptied(each), labels=labels[pk], adjudications=adjudications[pk])
            for each in records.item_records(items)
            for pk in [each["item"]]
        )
        study.lost_seats += study.assignments.filter(item__in=items.filter(practice=False), labelled=False).count()
        study.save(update_fields=["lost_seats"])
        log.extend(study, "deleted", ({"item": each.item, "user": user_id} for each in kept))
