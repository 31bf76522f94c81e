"""Who labels in a study."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from ingest.models import Project
from ingest.store import load_many
from reviewer.access import blinding_studies
from reviewer.models import Assignment, Member, Study
from reviewer.models.studies import PoolMember
from reviewer.studies import log
from reviewer.studies.exposure import exposure_of
from reviewer.studies.shown import shown_of
from reviewer.web.errors import Conflict, Refused
from scoring.results import hash_chain


class Held(NamedTuple):
    """What two studies' items are compared by."""

    trace: int
    family: str
    practice: bool


def members_named(project: Project, usernames: Sequence[str]) -> list[Member]:
    members = list(project.members.select_related("user").filter(user__username__in=usernames).order_by("pk"))
    strangers = set(usernames) - {member.user.username for member in members}
    if strangers:
        raise Refused(f"Not in this project: {', '.join(sorted(strangers))}. Add them under People first.")
    return members


def add_reviewer(study: Study, member: Member) -> PoolMember:
    compatible = [] if study.closed else refuse_a_second_view(study, [member])
    add_reviewers(study, [member], compatible, late=True)
    return study.pool.get(user_id=member.user_id)


@transaction.atomic
def add_reviewers(study: Study, members: Sequence[Member], compatible: Sequence[int], *, late: bool) -> None:
    # Two studies must not each find a member free of the other.
    Project.objects.select_for_update(no_key=True).get(pk=study.project_id)
    hold_open(study)
    removed = dict(study.pool.values_list("user", "removed"))
    gone = next((member for member in members if removed.get(member.user_id)), None)
    if gone:
        raise Conflict(f"{gone.user} left this study and could have seen anything since, so cannot rejoin.")
    new = [member for member in members if member.user_id not in removed]
    refuse_a_second_view(study, new, compatible)
    for member in new:
        place = study.pool.create(user=member.user, exposure=exposure_of(member, study, late=late))
        log.append(study, "reviewer_added", user=member.user_id, exposure=hash_chain.digest(place.exposure))


@transaction.atomic
def remove_reviewer(place: PoolMember) -> None:
    """Their labels stay and count. The seat that they held returns to the pool."""
    study = place.study
    hold_open(study)
    if study.pool.filter(pk=place.pk, removed=None).update(removed=timezone.now()):
        for seat in study.assignments.filter(reviewer_id=place.user_id, labelled=False, item__practice=False):
            release(study, seat)
        log.append(study, "reviewer_removed", user=place.user_id)


def release(study: Study, seat: Assignment) -> None:
    """Free a seat, unless it has changed since it was read. Call it after `hold_open`."""
    unchanged = Assignment.objects.filter(pk=seat.pk, reviewer=seat.reviewer_id, taken=seat.taken, labelled=False)
    if unchanged.update(reviewer=None, taken=None):
        log.append(study, "seat_released", item=seat.item_id, user=seat.reviewer_id)


def hold_open(study: Study) -> None:
    """Lock the study, so that this transaction falls either before its close or not at all."""
    if not Study.objects.select_for_update(no_key=True).filter(pk=study.pk, closed=None).values_list("pk"):
        raise Conflict("This study is closed.")


def refuse_a_second_view(
    study: Study, members: Sequence[Member], compatible: Sequence[int] = (), items: list[Held] | None = None
) -> list[int]:
    """Of two open studies on one trace, neither may show a person what the other hides from them.

    This can read every trace, so call it before taking a lock. It returns the ids of the studies that are `compatible`,
    which a second call passes over. A study that is not stored yet comes with its `items`.
    """
    elsewhere = {other: member for member in members for other in blinding_studies(member)}
    for other, member in elsewhere.items():
        if other.pk == study.pk or other.pk in compatible:
            continue
        items = items or _items_of(study)
        theirs = _items_of(other)
        why = _gives_away(study, items, other, theirs) or _gives_away(other, theirs, study, items)
        if why:
            raise Conflict(
                f"{member.user} is labelling some of these traces in “{other}”, and {why}. "
                "Close that study first, or choose someone else."
            )
    return [other.pk for other in elsewhere]


def _items_of(study: Study) -> list[Held]:
    return list(map(Held._make, study.items.values_list(*Held._fields)))


def _gives_away(study: Study, items: list[Held], other: Study, other_items: list[Held]) -> str:
    """How labelling in `study` would break the blind of `other`, if it would."""
    real = {item.family for item in other_items if not item.practice}
    shared = [item for item in items if item.family in real]
    if any(item.practice for item in shared):
        return "practice would give their answers away"
    ours, theirs = ((set(each.codebook.parsed.shows), each.masks, each.spared) for each in (study, other))
    if ours != theirs:
        # What counts is the traces: a key that only one codebook shows does no harm where they lack it.
        for _, trace in load_many(item.trace for item in shared):
            here, there = (shown_of(each, trace) for each in (study, other))
            differing = sorted(key for key in here | there if (here.get(key) or None) != (there.get(key) or None))
            if differing:
                return f"the two differ in what they show of {' and '.join(differing)}"
    return ""
