"""The filters as the page words them: the menus, and a chip for each filter in force."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from reviewer.access import visible_uploads
from reviewer.models import Member
from reviewer.traces.counts import FINDABLE, bounded, value_counts
from reviewer.traces.filters import filtered
from reviewer.traces.query import changed, read, toggled
from reviewer.traces.serializers import ME, NOBODY
from reviewer.traces.terms import terms
from scoring.risks import risk_title

MENUS = {
    "risk": "Risk",
    "severity": "Severity",
    "detector": "Detector",
    "tool": "Tool",
    "model": "Model",
    "upload": "Upload",
    "date": "Date",
    "meta": "Metadata",
    "assignee": "Assignee",
    "tag": "Tag",
    "where": "Any field",
}
SWITCHES = {
    ("flagged", True): "Flagged",
    ("flagged", False): "Not flagged",
    ("errored", True): "A detector failed",
    ("errored", False): "No detector failed",
    ("new", True): "New since my last visit",
    ("new", False): "Here at my last visit",
}
COMMON_CONDITIONS = {"Outcome is 0": "outcome=0", "Outcome is 1": "outcome=1", "Has failed calls": "failed_calls>0"}
PEOPLE = {ME: "me", NOBODY: "nobody"}
WITHOUT_QUOTES = str.maketrans("", "", '"“”')
PERIODS = {"Today": 0, "Last 7 days": 6, "Last 30 days": 29}


@dataclass
class Option:
    label: str
    query: str
    count: int | None = None
    chosen: bool = False
    # Whether counting stopped at the limit.
    capped: bool = False


def date_menu(member: Member, query: QueryDict) -> dict[str, Any]:
    days = {label: str(timezone.localdate() - timedelta(days)) for label, days in PERIODS.items()}
    options = [_counted(member, label, query, changed(query, since=day, before=None)) for label, day in days.items()]
    kept = changed(query, since=None, before=None)
    return {"options": [_switch(member, query, "new", True), *options], "kept": kept}


def common_conditions(member: Member, query: QueryDict) -> list[Option]:
    views = {label: [*query.getlist("where"), written] for label, written in COMMON_CONDITIONS.items()}
    return [_counted(member, label, query, changed(query, where=where)) for label, where in views.items()]


def value_menu(member: Member, query: QueryDict, name: str, find: str, *, exact: bool) -> dict[str, Any]:
    counts = value_counts(member, query, name, find, exact=exact)
    labels = _labels(member, name, [each["value"] for each in counts["values"]])
    options = [
        Option(
            label, toggled(query, name, each["value"]).urlencode(), each["count"], each["value"] in query.getlist(name)
        )
        for label, each in zip(labels, counts["values"], strict=True)
    ]
    extras = []
    if name == "assignee":
        extras = [_counted(member, "Nobody", query, changed(query, assignee=NOBODY))]
    elif name == "severity":
        extras = [_switch(member, query, "flagged", on) for on in (True, False)]
    elif name == "detector":
        extras = [_switch(member, query, "errored", True)]
    return {"options": options, "extras": extras, "partial": counts["partial"], "findable": name in FINDABLE}


def chips(member: Member, query: QueryDict) -> list[Option]:
    """Each leads to the view without it. The state and the search have their own controls."""
    found = []
    for name, value in read(query).items():
        if name == "where":
            found += [Option(each, toggled(query, name, each).urlencode()) for each in query.getlist(name)]
        elif name in MENUS:
            values = query.getlist(name)
            labels = _labels(member, name, [str(each) for each in value])
            found += [
                Option(f"{MENUS[name]}: {label}", toggled(query, name, each).urlencode())
                for each, label in zip(values, labels, strict=True)
            ]
        elif name not in ("q", "state", "column"):
            found.append(Option(_describe(name, value), changed(query, **{name: None}).urlencode()))
    return found


def exclusion(query: QueryDict) -> dict[str, Any] | None:
    """What the search leaves out. Whoever types `rm -rf` means the command, so it is also offered as a phrase."""
    typed = query.get("q", "")
    excluded = [" ".join(term.words) + "*" * term.prefix for term in terms(typed) if term.excluded]
    if not excluded:
        return None
    phrase = typed.translate(WITHOUT_QUOTES).strip()
    return {"excluded": excluded, "phrase": phrase, "query": changed(query, q=f'"{phrase}"').urlencode()}


def _describe(name: str, value: Any) -> str:
    if name in ("group", "like"):
        return "Same finding"
    if name == "sort":
        return f"Sorted by {value.removeprefix('-')}" + ", largest first" * value.startswith("-")
    if name in ("since", "before"):
        return f"{name.capitalize()} {value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return SWITCHES[name, value]


def _labels(member: Member, name: str, values: list[str]) -> list[str]:
    if name == "upload":
        names = dict(visible_uploads(member).filter(pk__in=values).values_list("pk", "name"))
        return [names.get(int(pk), f"Upload {pk}") for pk in values]
    if name == "risk":
        return [risk_title(value) for value in values]
    return [PEOPLE.get(value, value) for value in values] if name == "assignee" else values


def _switch(member: Member, query: QueryDict, name: str, on: bool) -> Option:
    return _counted(member, SWITCHES[name, on], query, changed(query, **{name: str(on).lower()}))


def _counted(member: Member, label: str, now: QueryDict, then: QueryDict) -> Option:
    return Option(label, then.urlencode(), bounded(filtered(member, then)), then == now, capped=True)
