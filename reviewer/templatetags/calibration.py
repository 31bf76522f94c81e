from django import template

from reviewer.clearing.actions import spot_checks
from reviewer.gate.policies.forms import PolicyForm
from reviewer.models import Member
from reviewer.models.clearing import Clearing

register = template.Library()


@register.simple_tag
def policy_form() -> PolicyForm:
    return PolicyForm()


@register.simple_tag
def failing_clearings(member: Member) -> list[Clearing]:
    standing = Clearing.objects.filter(study__project=member.project_id, dismissal__undone=False)
    return [clearing for clearing in standing if spot_checks(member, clearing).failing]
