"""Settle an item. The original labels, the agreement figures and the codebook stay as they were."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, OuterRef

from ingest.trace import Json
from reviewer.models import Item, Label, Study
from reviewer.results.actions.outside import classify
from reviewer.studies import log
from reviewer.studies.records import adjudication_record
from reviewer.web.errors import Conflict, Refused


def adjudicate(user: User, item: Item, answers: Any, reason: str, seen: int | None = None) -> Json:
    """Any item can be adjudicated, and again: the latest counts, and all are kept.

    `seen` is how many adjudications the page showed. Somebody else's later one is not overruled unseen.
    """
    if not item.study.closed:
        raise Conflict("Close the study first. Until then, reviewers can still revise their labels.")
    if not reason.strip():
        raise Refused("Give a reason. The report prints it.")
    answers, class_name = classify(item, answers)
    record = adjudication_record(item.pk, user.username, answers, class_name, reason)
    with transaction.atomic():
        log.lock(item.study)
        if seen is not None:
            _refuse_overruling(user, item, seen)
        log.recorded(item.study, "adjudication", [record])
        item.adjudications.create(adjudicator=user, answers=answers, class_name=class_name, reason=reason)
    return record


def _refuse_overruling(user: User, item: Item, seen: int) -> None:
    since = list(item.adjudications.select_related("adjudicator").order_by("pk"))[seen:]
    if since and since[-1].adjudicator != user:
        raise Conflict(f"{since[-1].adjudicator} has just adjudicated this item. Send yours again to replace theirs.")


def unsettled(study: Study) -> list[int]:
    """The items on whose class reviewers disagree, and that no one has adjudicated."""
    later = Label.objects.filter(assignment=OuterRef("assignment"), pk__gt=OuterRef("pk"))
    waiting = study.items.filter(practice=False, adjudications=None)
    latest = Label.objects.filter(~Exists(later), assignment__item__in=waiting).values("assignment__item")
    disputed = latest.annotate(classes=Count("class_name", distinct=True)).filter(classes__gt=1)
    return sorted(disputed.values_list("assignment__item", flat=True))
