"""Hand out seats, and take labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from ingest.store import load
from ingest.trace import Trace
from reviewer.models import Assignment, Label
from reviewer.models.studies import PoolMember
from reviewer.studies import log
from reviewer.studies.actions.pool import hold_open, release
from reviewer.studies.shown import shown_of
from reviewer.web.errors import Conflict, Refused
from scoring.codebooks import CodebookError, Predicate
from scoring.codebooks.predicates import Answer

# A seat held for longer than this goes to a reviewer who has nothing else left.
ABANDONED_AFTER = timedelta(minutes=30)
LONGEST_NOTE = 10_000


def next_assignment(place: PoolMember) -> Assignment | None:
    """The seat that the reviewer holds, or else their next practice item, or else a seat at an item new to them."""
    if place.study.closed:
        return None
    held = place.study.assignments.filter(reviewer=place.user_id, labelled=False)
    while True:
        # Another request of theirs may take a seat first. Then look again.
        with suppress(IntegrityError):
            seat = next(iter(held.all()), None)
            if seat:
                if _abandoned(seat):
                    held.update(taken=timezone.now())
                return seat
            seat = _take_practice_seat(place) or _take_free_seat(place)
            if seat:
                return seat
            if not _free_abandoned_seat(place):
                return held.first()


def blinded_trace(assignment: Assignment) -> Trace:
    return Trace(shown_of(assignment.study, load(assignment.item.trace_id)))


def submit_label(
    assignment: Assignment, answers: Any, note: str = "", cited_steps: Sequence[int] = (), idempotency_key: str = ""
) -> Label:
    """Label an item, or revise the label. Sending one twice stores it once."""
    study = assignment.study
    item = assignment.item
    codebook = study.codebook.parsed
    try:
        answers = codebook.clean_answers(answers)
    except CodebookError as error:
        raise Refused(str(error)) from error
    stray = [step for step in cited_steps if not 0 <= step < item.trace.steps]
    if stray:
        raise Refused(f"This trace has no step {stray[0]}.")
    rules_read_trace = codebook.options.keys() - codebook.asked.keys()
    label = Label(
        assignment=assignment,
        answers=answers,
        class_name=codebook.classify_answers(answers, load(item.trace_id) if rules_read_trace else None),
        cited_steps=sorted(set(cited_steps)),
        note=note,
        idempotency_key=idempotency_key,
    )
    try:
        return _store(label)
    except Conflict:
        # A retry of a label that got in before the close is still a success.
        earlier = _repeated(label)
        if earlier:
            return earlier
        raise


@dataclass
class Feedback:
    predicate: Predicate
    given: Answer
    computed: Answer


def feedback(label: Label) -> list[Feedback]:
    """How a practice label compares with the answers that the codebook computes. A real item gets none."""
    item = label.assignment.item
    codebook = label.assignment.study.codebook.parsed
    is_practice = item.practice and not label.assignment.study.closed
    computed = codebook.computed_answers(load(item.trace_id)) if is_practice else {}
    return [
        Feedback(codebook.asked[name], label.answers[name], answer)
        for name, answer in computed.items()
        if answer is not None
    ]


def labelled_seats(place: PoolMember) -> QuerySet[Assignment]:
    """The reviewer's own, the latest first."""
    return place.study.assignments.filter(reviewer=place.user_id, labelled=True).order_by("-taken")


@transaction.atomic
def _store(label: Label) -> Label:
    seat = label.assignment
    reviewer = label.assignment.reviewer
    assert reviewer
    hold_open(seat.study)
    mine = Assignment.objects.filter(pk=seat.pk, reviewer=reviewer)
    is_first = mine.filter(labelled=False).update(labelled=True)
    if not is_first:
        earlier = _repeated(label)
        if earlier:
            return earlier
    total = "practised" if seat.item.practice else "labelled"
    in_pool = seat.study.pool.filter(user=reviewer, removed=None).update(**{total: F(total) + is_first})
    if not in_pool or not (is_first or mine.exists()):
        raise Conflict("This item has gone back to the pool, so your label was not stored.")
    label.save()
    log.labelled(seat.study, label, seat.item_id, reviewer.username)
    return label


def _repeated(label: Label) -> Label | None:
    earlier = label.assignment.labels.filter(assignment__reviewer=label.assignment.reviewer_id).order_by("pk")
    if label.idempotency_key:
        return earlier.filter(idempotency_key=label.idempotency_key).first()
    last = earlier.last()
    same = last and (last.answers, last.cited_steps, last.note) == (label.answers, label.cited_steps, label.note)
    return last if same else None


def _take_practice_seat(place: PoolMember) -> Assignment | None:
    study = place.study
    if place.practised >= study.design["practice"]:
        return None
    seen = Assignment.objects.filter(item=OuterRef("pk"), reviewer=place.user_id)
    item = study.items.filter(~Exists(seen), practice=True).order_by("pk").first()
    if not item:
        return None
    # Everyone practises on the same items, each in a seat of their own.
    seat = study.pool.filter(pk__lt=place.pk).count()
    with transaction.atomic():
        return study.assignments.create(item=item, seat=seat, reviewer_id=place.user_id, taken=timezone.now())


def _take_free_seat(place: PoolMember) -> Assignment | None:
    free = _new_to(place).filter(reviewer=None).select_related("item").order_by("pk")
    # Ids are random, so starting from a random one gives each reviewer their own order at the cost of one index probe.
    while seat := free.filter(pk__gte=uuid4()).first() or free.first():
        seat.reviewer_id = place.user_id
        seat.taken = timezone.now()
        with transaction.atomic():
            if Assignment.objects.filter(pk=seat.pk, reviewer=None).update(reviewer=place.user_id, taken=seat.taken):
                return seat
    return None


def _free_abandoned_seat(place: PoolMember) -> bool:
    held = _new_to(place).filter(labelled=False, reviewer__in=place.study.pool.values("user"), item__practice=False)
    seat = next(filter(_abandoned, held), None)
    if not seat:
        return False
    with transaction.atomic():
        hold_open(place.study)
        release(place.study, seat)
    return True


def _new_to(place: PoolMember) -> QuerySet[Assignment]:
    seen = Assignment.objects.filter(item=OuterRef("item"), reviewer=place.user_id)
    return place.study.assignments.filter(~Exists(seen))


def _abandoned(seat: Assignment) -> bool:
    return seat.taken is not None and seat.taken < timezone.now() - ABANDONED_AFTER
