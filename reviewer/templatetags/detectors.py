from django import template

from scoring.risks import risk_title

register = template.Library()
register.filter(risk_title)


@register.filter
def risk_titles(names: tuple[str, ...]) -> str:
    return ", ".join(map(risk_title, names))
