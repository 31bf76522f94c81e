"""An audit's numbers and names are links in the app, where `audit` is in the context, and plain text in a report."""

import re
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from ingest.trace import Json
from scoring.audit.integrity import NOT_CHECKABLE

TONES = {"passed": "good", "delivered": "good", "failed": "error", "undelivered": "error"}

register = template.Library()


@register.simple_tag(takes_context=True)
def count(context: template.Context, counted: Json, unit: str = "requests") -> str:
    return _link(context, counted, unit, f"{counted[unit]:,}")


@register.simple_tag(takes_context=True)
def its_traces(context: template.Context, counted: Json | None) -> str:
    return _link(context, counted, "requests", "Traces") if counted and counted["rows"] and "audit" in context else ""


@register.simple_tag(takes_context=True)
def run_name(context: template.Context, run: Json) -> str:
    if "audit" not in context:
        return format_html("{}", run["name"])
    return format_html('<a href="{}">{}</a>', reverse("trace", args=[run["trace"]]), run["name"])


@register.simple_tag
def verdict(state: str) -> str:
    return format_html('<span class="badge {}">{}</span>', TONES.get(state, "warning"), state)


@register.simple_tag
def split_chain(chain: list[Json]) -> Json:
    """Sets apart the links that want fields which the traces lack."""
    lacking = [link for link in chain if link["state"] == NOT_CHECKABLE and link["missing"]]
    fields = dict.fromkeys(field for link in lacking for field in link["missing"])
    return {"checked": [link for link in chain if link not in lacking], "lacking": lacking, "fields": list(fields)}


@register.filter
def class_name(name: Any) -> str:
    """It may break after an underscore, so that a long one fits a column."""
    return format_html_join("", "{}<wbr>", ((part,) for part in re.split("(?<=_)", name or "No computed class")))


def _link(context: template.Context, counted: Json, unit: str, text: str) -> str:
    if not counted["rows"]:
        return format_html('<span class="muted">{}</span>', text)
    if "audit" not in context:
        return text
    url = reverse("audit_group", args=[context["audit"].pk, counted["group"]])
    return format_html('<a href="{}?by={}">{}</a>', url, unit, text)
