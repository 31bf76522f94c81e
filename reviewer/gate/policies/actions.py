"""Add a policy to a project, and set it as the project's gate."""

import re
from typing import Any

from django.core.files import File
from django.db import transaction

from ingest.limits import MB
from ingest.models import Project
from ingest.text import storable
from reviewer.models import Member
from reviewer.models.gate import StoredPolicy
from reviewer.web.errors import Refused
from scoring.gate.policies.fitting import calibrate
from scoring.gate.policies.policy import Policy, read_policy
from scoring.gate.policies.scenarios import MAX_FILE_MB, CannotCalibrate, read_scenarios

POLICY_FILE = re.compile(rb'"format"\s*:\s*"tracejury-policy')


def active_policy(project_id: int) -> Policy | None:
    stored = StoredPolicy.objects.filter(project_id=project_id, active=True).first()
    return stored.policy if stored else None


def upload_policy(lead: Member, file: File, **goal: Any) -> StoredPolicy:
    """A fitted policy, or scenarios to fit one to. The goal is as for `calibrate`, and applies only to scenarios."""
    name = storable(file.name or "upload")
    data = file.read(MAX_FILE_MB * MB + 1)
    try:
        if POLICY_FILE.search(data):
            return add_policy(lead, read_policy(data, name), name)
        return add_policy(lead, calibrate(read_scenarios(data, name), **goal), name)
    except CannotCalibrate as error:
        raise Refused(str(error)) from error


def add_policy(lead: Member, policy: Policy, name: str) -> StoredPolicy:
    """Adding it again changes nothing."""
    new = {"name": name, "document": policy.document, "author": lead.user}
    return StoredPolicy.objects.get_or_create(project=lead.project, version=policy.version, defaults=new)[0]


@transaction.atomic
def set_active(stored: StoredPolicy, active: bool) -> None:
    """With no active policy, the gate goes back to its default rules."""
    project = Project.objects.select_for_update(no_key=True).get(pk=stored.project_id)
    if active:
        project.policies.filter(active=True).update(active=False)
    stored.active = active
    stored.save(update_fields=["active"])
