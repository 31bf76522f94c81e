"""One-time links into a project. Whoever opens one makes a new account, or joins with the one they are signed in to."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from ingest.models import Project
from reviewer.accounts.tokens import token_digest
from reviewer.models import Member, Role, Study
from reviewer.models.studies import Invitation
from reviewer.studies.actions.pool import add_reviewer, hold_open
from reviewer.web.errors import Refused

LIFETIME = timedelta(days=7)
LEAST_TO_MOST: list[str] = [Role.REVIEWER, Role.ANALYST, Role.LEAD]
SPENT = "This invitation has been used, withdrawn or left too long. Ask for a new one."


@transaction.atomic
def invite(lead: Member, role: str, study: Study | None = None, invitee: str = "") -> str:
    """The link's path. Only its hash and ending are stored, so it cannot be shown again."""
    if study:
        hold_open(study)
    token = secrets.token_urlsafe(24)
    lead.invitations.create(
        project=lead.project,
        study=study,
        role=role,
        digest=token_digest(token),
        expires=timezone.now() + LIFETIME,
        invitee=invitee,
        ending=token[-4:],
    )
    return reverse("invitation", args=[token])


def waiting() -> QuerySet[Invitation]:
    """Those whose links still work."""
    return Invitation.objects.filter(expires__gt=timezone.now(), sender__role=Role.LEAD)


def waiting_in(project: Project) -> QuerySet[Invitation]:
    return waiting().filter(project=project).select_related("study", "sender__user").order_by("pk")


def invitation_for(token: str) -> Invitation:
    invitation = waiting().select_related("project", "study").filter(digest=token_digest(token)).first()
    if not invitation:
        raise Refused(SPENT)
    return invitation


def role_after(invitation: Invitation, member: Member | None) -> str:
    """An invitation can raise a member's role, and never lowers it."""
    if member is None:
        return invitation.role
    return max(invitation.role, member.role, key=LEAST_TO_MOST.index)


def adds_nothing(invitation: Invitation, member: Member | None) -> bool:
    if member is None or role_after(invitation, member) != member.role:
        return False
    return not invitation.study or invitation.study.pool.filter(user=member.user_id, removed=None).exists()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """A new user is saved here, so that a spent link leaves no account behind."""
    members = invitation.project.members
    member = members.filter(user=user.pk).first()
    if adds_nothing(invitation, member):
        raise Refused("You already have all that this invitation gives, so it is left for someone else.")
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refused(SPENT)
    if user.pk is None:
        user.save()
    member, _ = members.update_or_create(user=user, defaults={"role": role_after(invitation, member)})
    if invitation.study:
        add_reviewer(invitation.study, member)
