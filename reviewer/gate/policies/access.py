from typing import Any

from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project
from reviewer.models import Member
from reviewer.models.gate import StoredPolicy


def access_policy(user: Any, policy_id: int) -> tuple[Member, StoredPolicy]:
    stored = get_object_or_404(StoredPolicy, pk=policy_id)
    return access_project(user, stored.project_id, LEAD), stored
