"""Labels that no reviewer gave: a model's, or imported ones."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.db import transaction

from ingest.store import load
from ingest.text import storable
from ingest.trace import Json
from reviewer.models import Item, Study
from reviewer.models.results import OutsideLabel
from reviewer.studies import log
from reviewer.studies.records import label_record
from reviewer.web.errors import Refused
from scoring.codebooks import CodebookError


def add_outside_label(
    item: Item, rater: str, answers: Any, origin: str, *, note: str = "", cited_steps: Sequence[int] = ()
) -> OutsideLabel:
    """A rater's later label for an item replaces their earlier one."""
    label = OutsideLabel(item=item, rater=rater, origin=origin, note=note, cited_steps=list(cited_steps))
    label.answers, label.class_name = classify(item, answers)
    store_outside_labels(item.study, [label])
    return label


def classify(item: Item, answers: Any) -> tuple[Json, str]:
    """The answers in their clean form, and the class that the codebook's rules give them."""
    codebook = item.study.codebook.parsed
    try:
        answers = codebook.clean_answers(answers)
    except CodebookError as error:
        raise Refused(storable(str(error))) from error
    return answers, codebook.classify_answers(answers, load(item.trace_id))


@transaction.atomic
def store_outside_labels(study: Study, labels: Sequence[OutsideLabel]) -> None:
    # The log's lock comes first, so that rows and entries are numbered in the same order.
    given = attrgetter("item_id", "rater", "origin", "answers", "class_name", "cited_steps", "note", "import_number")
    log.recorded(study, "label", (label_record(*given(label)) for label in labels))
    OutsideLabel.objects.bulk_create(labels, batch_size=1000)
