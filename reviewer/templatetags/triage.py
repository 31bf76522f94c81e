from typing import Any

from django import template

from reviewer.traces import counts
from reviewer.triage.actions import assignable
from reviewer.triage.views.acts import standing
from scoring.risks import risk_title

register = template.Library()
register.filter(risk_title)


@register.inclusion_tag("triage/_panel.html", takes_context=True)
def triage_panel(context: template.Context) -> dict[str, Any]:
    member, request = context["member"], context["request"]
    return standing(member, context["stored"], request.GET) | {"people": assignable(member.project_id)}


@register.filter
def bounded(count: int) -> str:
    return f"{counts.LIMIT:,}+" if count > counts.LIMIT else f"{count:,}"
