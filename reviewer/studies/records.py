"""A study's rows as the plain records that are hashed, counted and bundled."""

import json
from collections.abc import Callable
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any

from django.db.models import F, TextField, Value
from django.db.models.functions import Cast

from ingest.text import storable
from ingest.trace import Json
from reviewer.models import Label, Study
from reviewer.models.results import Adjudication, DeletedItem, OutsideLabel
from scoring.results.hash_chain import seal
from scoring.results.record import StudyRecord

LONGEST_CLASS = 200
ADJUDICATION_COLUMNS = ("item_id", "adjudicator__username", "answers", "class_name", "reason")


def load_record(study: Study, **only: Any) -> StudyRecord:
    """The whole study, or the part of it that concerns the items which pass the filter `only`."""
    items = study.items.filter(**only)
    kept = item_records(items)
    labels = label_records(items)
    adjudications = adjudication_records(items)
    # Read last, so that an item which is deleted meanwhile is found in one place or the other.
    deleted = {} if only else {each.item: each for each in study.deleted_items.order_by("item")}

    def merged(records: list[Json], of_deleted: Callable[[DeletedItem], list[Json]]) -> list[Json]:
        return [each for each in records if each["item"] not in deleted] + [
            each for gone in deleted.values() for each in of_deleted(gone)
        ]

    return StudyRecord(
        study_record(study),
        study.codebook.parsed,
        pool_records(study),
        sorted(merged(kept, lambda gone: [gone.record]), key=itemgetter("item")),
        merged(labels, attrgetter("labels")),
        merged(adjudications, attrgetter("adjudications")),
        set(deleted),
        withdrawn_imports(study),
    )


def withdrawn_imports(study: Study) -> set[int]:
    return {data["import"] for data in study.log.filter(kind="withdrawn").values_list("data", flat=True)}


def label_records(items: Any) -> list[Json]:
    people = Label.objects.filter(assignment__item__in=items).annotate(
        item_id=F("assignment__item"), rater=F("assignment__reviewer__username"), import_number=Value(0)
    )
    labels = (people, OutsideLabel.objects.filter(item__in=items))
    given = (_unparsed("answers"), "class_name", _unparsed("cited_steps"), "note")
    columns = ("item_id", "rater", "origin", *given, "import_number")

    @cache  # most labels differ from some other only in their item
    def record(rater: str, origin: str, answers: str, name: str, steps: str, note: str, number: int) -> Json:
        return label_record(0, rater, origin, json.loads(answers), name, json.loads(steps), note, number)

    rows = (row for each in labels for row in each.order_by("pk").values_list(*columns).iterator())
    return [record(*row[1:]) | {"item": row[0]} for row in rows]


def adjudication_records(items: Any) -> list[Json]:
    rows = Adjudication.objects.filter(item__in=items).order_by("pk").values_list(*ADJUDICATION_COLUMNS)
    return [adjudication_record(*row) for row in rows]


def study_record(study: Study) -> Json:
    return {
        "unit": study.unit,
        "seats": study.seats,
        "codebook_sha256": study.codebook.sha256,
        "overridden_leaks": study.codebook.overridden_leaks,
        **seal(design=study.design, masks=study.masks),
    }


def pool_records(study: Study) -> list[Json]:
    pool = study.pool.order_by("user__username").values_list("user__username", "removed", "exposure")
    return [{"reviewer": name, "removed": bool(removed), "exposure": exposure} for name, removed, exposure in pool]


def item_records(items: Any) -> list[Json]:
    rows = items.order_by("pk").values_list(
        "pk",
        "trace__digest",
        "request",
        "rows",
        "codebook_class",
        "practice",
        "weight",
        "stratum",
        _unparsed("earlier"),
    )

    @cache
    def texts(stratum: str, earlier: str) -> Json:
        named = [(source, class_of(value)) for source, value in json.loads(earlier).items()]
        classes = {storable(source): name for source, name in named if name}
        return seal(stratum=stratum, earlier=classes)

    return [
        {
            "item": pk,
            "trace_sha256": digest,
            "cluster": cluster,
            "rows": replays,
            "codebook_class": computed,
            "practice": practice,
            "weight": weight,
            **texts(stratum, earlier),
        }
        for pk, digest, cluster, replays, computed, practice, weight, stratum, earlier in rows.iterator()
    ]


def class_of(label: Any) -> str:
    """The class in one of a trace's own `labels`, which can be any JSON."""
    if isinstance(label, dict):
        label = label.get("class", label.get("label"))
    if isinstance(label, bool):
        return str(label).lower()
    return storable(str(label))[:LONGEST_CLASS] if isinstance(label, str | int | float) else ""


def label_record(
    item: int, rater: str, origin: str, answers: Json, name: str, steps: list[int], note: str, import_number: int = 0
) -> Json:
    record = {
        "item": item,
        "reviewer": storable(rater),
        "origin": origin,
        "answers": answers,
        "class": storable(name),
        "cited_steps": steps,
        **seal(note=storable(note)),
    }
    # Every other label was hashed without this key.
    if import_number:
        record["import"] = import_number
    return record


def adjudication_record(item: int, adjudicator: str, answers: Json, name: str, reason: str) -> Json:
    return {
        "item": item,
        "adjudicator": adjudicator,
        "answers": answers,
        "class": name,
        **seal(reason=storable(reason)),
    }


def _unparsed(column: str) -> Cast:
    return Cast(column, TextField())
