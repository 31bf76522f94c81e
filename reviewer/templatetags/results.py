from string import ascii_lowercase
from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from ingest.trace import Json
from scoring.codebooks import in_words
from scoring.results import printing
from scoring.results.claims import Claim
from scoring.stats.agreement import COEFFICIENTS

register = template.Library()
register.filter("share", printing.share)
register.filter("rate", printing.rate)
register.filter("percent", printing.percent)


@register.filter
def coefficients(row: Json) -> list[Json]:
    return [
        {"name": COEFFICIENTS[key], "text": printing.coefficient(statistic), **statistic}
        for key, statistic in row["statistics"].items()
    ]


@register.inclusion_tag("results/_coefficients.html")
def coefficient_table(heading: str, *groups: Any) -> Json:
    """Each group is a row or a list of rows. Reasons for a missing figure become footnotes."""
    rows = [row for group in groups for row in (group if isinstance(group, list) else [group])]
    reasons = dict.fromkeys(each["why"] for row in rows for each in row["statistics"].values() if each["why"])
    notes = dict(zip(reasons, ascii_lowercase, strict=False))
    cells = [[each | {"note": notes.get(each["why"])} for each in coefficients(row)] for row in rows]
    return {"heading": heading, "names": COEFFICIENTS.values(), "rows": zip(rows, cells, strict=True), "notes": notes}


@register.filter
def answers_on(answers: Json, claims: list[Claim]) -> list[tuple[str, str]]:
    """Each question that these claims are about, with its answer in words."""
    asked = {claim.question.id: claim.question.question for claim in claims if claim.question}
    return [(question, in_words(answers.get(name))) for name, question in asked.items()]


@register.filter
def in_a_hundred(share: float) -> int:
    """Rounded down, so that a disagreement never vanishes."""
    return int(round(share * 100, 6))


@register.filter
def breakable(name: str) -> str:
    """Lets A_LONG_CLASS wrap at its underscores."""
    return SafeString(escape(name).replace("_", "_<wbr>"))
