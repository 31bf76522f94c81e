from django import template

from reviewer.traces import counts
from scoring.risks import risk_title

register = template.Library()
register.filter(risk_title)


@register.filter
def bounded(count: int) -> str:
    return f"{counts.LIMIT:,}+" if count > counts.LIMIT else f"{count:,}"
