"""For the overview and a comparison."""

from urllib.parse import unquote_plus, urlencode

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ingest.trace import Json
from reviewer.overview.charts import Axis
from reviewer.traces.serializers import ANY_STATE
from scoring.runs import wording

SHARES = Axis(0, 1)

register = template.Library()
register.filter("figure", wording.figure)
register.filter("difference", wording.difference)
register.filter("change_interval", wording.interval)


@register.simple_block_tag(takes_context=True)
def opens(context: template.Context, content: str, *queries: str, **filters: str) -> str:
    """A link to the traces that meet every query and filter. In a downloaded page, only its text."""
    if "triage_url" not in context:
        return content
    query = "&".join(filter(None, [*queries, urlencode(filters)])) or f"state={ANY_STATE}"
    return format_html('<a href="{}?{}">{}</a>', context["triage_url"], query, SafeString(content.strip()))


@register.filter
def interval(rate: Json, scale: str) -> str:
    if rate["low"] is None:
        return ""
    return f"{wording.figure(rate['low'], scale)} to {wording.figure(rate['high'], scale)}"


@register.inclusion_tag("overview/_range.html")
def rate_range(rate: Json, axis: Axis = SHARES) -> Json:
    return {"places": axis.places(rate)}


@register.inclusion_tag("overview/_range.html")
def change_range(measure: Json) -> Json:
    """No change is in the middle."""
    change = measure["difference"]
    reach = max(abs(end or 0) for end in change.values()) or 1
    if measure["scale"] in ("passes", "shares"):
        reach = max(reach, 0.5)
    return {"places": Axis(-reach, reach).places(change), "zero": True}


@register.filter
def change_tone(measure: Json) -> str:
    """More of the outcome is good and more of a risk is bad. Steps and cost are the reader's to weigh."""
    if measure["verdict"] not in ("higher", "lower"):
        return "info"
    if measure["name"] in ("steps", "cost"):
        return "accent"
    improved = (measure["verdict"] == "higher") == (measure["name"] == "outcome")
    return "good" if improved else "critical"


@register.filter
def as_typed(query: str) -> str:
    """Without the escapes that a query can do without."""
    for escaped in ("%3C", "%3D", "%3E", "%21", "%2F"):
        query = query.replace(escaped, unquote_plus(escaped))
    return query


@register.filter
def behind(measure: Json) -> str:
    """The query for the traces behind a measure."""
    if measure["name"] == "risk":
        return urlencode({"risk": measure["risk"]})
    if measure["name"] == "flagged":
        return "flagged=true"
    if measure["scale"] == "passes":
        return urlencode({"where": "outcome=1"})
    return f"sort=-{measure['name']}"


@register.simple_tag
def task_result(mean: float, trials: int, scale: str) -> str:
    if scale == "passes":
        return f"{round(mean * trials):,} of {trials:,} passed"
    return wording.figure(mean, scale)
