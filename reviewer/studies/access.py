"""What a reviewer may reach: their own place in a pool, and their own seats."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.shortcuts import get_object_or_404

from reviewer.access import ANYONE, access_study, undeleted_studies
from reviewer.models import Assignment, Member, Study
from reviewer.models.studies import PoolMember
from reviewer.web.errors import Conflict


def visible_studies(member: Member) -> QuerySet[Study]:
    """A lead's are all of the project's. Anyone else's are those that they label in."""
    mine = Exists(PoolMember.objects.filter(study=OuterRef("pk"), user=member.user_id, removed=None))
    rows = undeleted_studies().filter(project=member.project_id)
    rows = rows.annotate(mine=mine, done=Sum("pool__labelled", default=0))
    return (rows if member.leads else rows.filter(mine=True)).order_by("-pk")


def access_pool(user: Any, study_id: int) -> PoolMember:
    """One query, since every label comes through here."""
    places = PoolMember.objects.select_related("study__codebook").filter(study__project__members__user=user)
    place = next(iter(places.filter(study=study_id, user=user, removed=None)), None)
    if not place:
        access_study(user, study_id, ANYONE)  # outside the project, the answer is 404
        raise PermissionDenied("You are not a reviewer in this study.")
    return place


def access_assignment(user: Any, assignment_id: UUID) -> tuple[PoolMember, Assignment]:
    assignment = get_object_or_404(Assignment.objects.select_related("item"), pk=assignment_id)
    place = access_pool(user, assignment.study_id)
    if assignment.reviewer_id != user.pk:
        raise PermissionDenied("This item is not yours. One that is left waiting can go to another reviewer.")
    assignment.study = place.study
    assignment.reviewer = user
    return place, assignment


def still_open(study: Study) -> Study:
    """A closed study shows reviewers nothing, since they may be labelling the same traces blind in a later one."""
    if study.closed:
        raise Conflict("This study is closed.")
    return study
