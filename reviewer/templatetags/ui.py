"""Small pieces that every page shares."""

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from reviewer.web.glossary import MEANINGS
from scoring.findings import Severity

SETUP_PAGES = {
    "uploads": "Uploads",
    "codebooks": "Codebooks",
    "detectors": "Detectors",
    "scorecard": "Scorecard",
    "judge": "Judge",
    "alerts": "Alerts",
    "people": "People",
    "reading": "Project",
}

register = template.Library()


@register.simple_tag
def severity_badge(severity: int) -> str:
    return format_html('<span class="badge {0}">{0}</span>', Severity(severity).name)


@register.simple_tag(takes_context=True)
def project_tab(context: template.Context, route: str, label: str) -> str:
    """A page marks its own tab by including the navigation with `tab` set to the tab's route."""
    return _tab(context, route, label, context.get("tab") == route)


@register.simple_tag(takes_context=True)
def setup_tab(context: template.Context) -> str:
    return _tab(context, "uploads", "Set-up", context.get("tab") in SETUP_PAGES)


@register.simple_tag(takes_context=True)
def setup_tabs(context: template.Context) -> str:
    """The row of set-up pages, on any one of them."""
    if context.get("tab") not in SETUP_PAGES or not context["member"].leads:
        return ""
    tabs = format_html_join("", "{}", ([project_tab(context, *page)] for page in SETUP_PAGES.items()))
    return format_html('<nav class="tabs setup-tabs" aria-label="Set-up">{}</nav>', tabs)


@register.filter
def meaning(term: str) -> str:
    return MEANINGS[term]


@register.inclusion_tag("_terms.html")
def explain(*terms: str) -> dict[str, tuple[str, ...]]:
    return {"terms": terms}


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def _tab(context: template.Context, route: str, label: str, current: bool) -> str:
    url = reverse(route, args=[context["member"].project_id])
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)
