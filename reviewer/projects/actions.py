from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction

from ingest import limits
from ingest.bundling import bundled
from ingest.completion import Completion
from ingest.models import Project, Upload
from ingest.scores import Scores
from ingest.uploads import accept_upload
from reviewer.access import blinding_studies
from reviewer.models import Member, Role
from reviewer.studies.actions.pool import remove_reviewer
from reviewer.traces.tables import refusing
from reviewer.triage.actions import Actor, assign, take_turn
from reviewer.web.errors import Conflict, Refused


@transaction.atomic
def create_project(user: Any, name: str) -> Project:
    if not user.is_staff:
        raise PermissionDenied("Only admins can create projects.")
    project = Project.objects.create(name=name)
    project.members.create(user=user, role=Role.LEAD)
    return project


def rename_project(project: Project, name: str) -> None:
    project.name = name
    project.save(update_fields=["name"])


@transaction.atomic
def set_role(project: Project, username: str, role: str) -> Member:
    user = User.objects.filter(username=username).first()
    if not user:
        raise Refused(f"There is no account named {username}. An admin can add it.")
    take_turn(project.pk)  # so that nothing is assigned to them meanwhile
    member, _ = project.members.update_or_create(user=user, defaults={"role": role})
    _require_a_lead(project)
    if not member.triages:
        _unassign(member, f"{user.username} became a {role}.")
    return member


@transaction.atomic
def remove_member(member: Member) -> None:
    """What they held goes back to the others. What they did is kept."""
    take_turn(member.project_id)
    member.delete()
    _require_a_lead(member.project)
    _unassign(member, f"{member.user.username} left the project.")
    for study in blinding_studies(member):
        remove_reviewer(study.pool.get(user=member.user_id))


def _unassign(member: Member, why: str) -> None:
    theirs = member.project.traces.filter(standing__assignee=member.user_id)
    if theirs.exists():
        assign(Actor(member.project_id, saw_each=True), theirs, "", why)


def _require_a_lead(project: Project) -> None:
    # The lock stops two leads from stepping down at once.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if not project.members.filter(role=Role.LEAD).exists():
        raise Conflict("A project needs a lead. Make someone else one first.")


def upload_file(project: Project, file: File, model: str = "", labels: File | None = None) -> Upload:
    """`model` is for traces that name none, and `labels` is a table of their scores."""
    if file.size > limits.MAX_UPLOAD_MB * limits.MB:
        raise Refused(f"{file.name} is {limits.over('MAX_UPLOAD_MB')}.")
    if labels is None:
        return accept_upload(project, file, Completion(model))
    with refusing(labels):
        scores = Scores(labels)
        scores.check_columns()
    return accept_upload(project, file, Completion.with_table(model, scores, labels.name or "table"))


def upload_files(project: Project, files: Sequence[File], model: str = "", labels: File | None = None) -> None:
    """With a table they go as one upload, so that each of its rows is matched among all their traces."""
    if labels is not None and len(files) > 1:
        with bundled(files) as bundle:
            upload_file(project, bundle, model, labels)
        return
    for file in files:
        upload_file(project, file, model, labels)
