"""An audit of the demo campaign, whose earlier labels looked at the treatment."""

from django.contrib.auth.models import User
from django.http import QueryDict

from ingest.models import Project
from reviewer.audit.actions import start_audit


def add(project: Project, admin: User) -> None:
    campaign = project.uploads.get(name="poisoned-tools.jsonl")
    start_audit(project.members.get(user=admin), QueryDict(f"upload={campaign.pk}"), "security-endpoint")
