from typing import Any

from django.http import Http404

from reviewer.access import LEAD, access_project
from reviewer.models import Member
from scoring.custom.rules import Rule
from scoring.jobs import project_scanner


def access_rule(user: Any, project_id: int, name: str) -> tuple[Member, Rule]:
    lead = access_project(user, project_id, LEAD)
    for rule in project_scanner(project_id).rules:
        if rule.name == name:
            return lead, rule
    raise Http404
