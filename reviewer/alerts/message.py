"""What a webhook is sent. It is written at each attempt, from what the alert's lead may see by then."""

import re
from html import escape

from django.conf import settings
from django.template.defaultfilters import pluralize
from django.urls import reverse

from ingest.models import StoredTrace
from ingest.store import load
from ingest.text import parse_json, text_at
from ingest.trace import Json
from reviewer.access import held_by, visible_traces
from reviewer.alerts.matching import waiting
from reviewer.models import Member, Study
from reviewer.models.alerts import Alert, Delivery
from reviewer.models.gate import Decision
from reviewer.traces.filters import WORST_FIRST, flagging_findings
from scoring.corpus.redaction import Redactor
from scoring.risks import risk_title

LINKS_IN_TEXT = 5
LINKS_IN_DATA = 100
LONGEST_QUOTE = 200
# Chat programs make a link of any address or bare domain, even inside a code span.
DOT_IN_NAME = re.compile(r"[.。．｡](?=\w)")
DEFUSED = {"://": "[:]//", "@": "[at]", "`": "'"}


def message(lead: Member, delivery: Delivery) -> Json | None:
    """None when nothing is left to tell."""
    alert = delivery.alert
    if delivery.is_test:
        return _envelope(delivery, "alert.test", ["This is a test. The alert works."], 0, [])
    traces = visible_traces(lead).filter(alert_matches__delivery=delivery)
    if alert.about == Alert.About.GATE:
        traces = waiting(traces)
    count = traces.count()
    if not count:
        return None
    listed = list(traces.order_by(*WORST_FIRST)[:LINKS_IN_DATA])
    kind, headline = _headline(alert, count)
    lines = [headline, *(_line(alert, trace) for trace in listed[:LINKS_IN_TEXT])]
    if count > LINKS_IN_TEXT:
        lines.append(f"and {count - LINKS_IN_TEXT:,} more")
    return _envelope(delivery, kind, lines, count, listed)


def inert(text: str) -> str:
    """One short line of Slack markup, which can ping, link and format nothing."""
    line = " ".join(text.split())
    line = "".join(filter(str.isprintable, line))
    if len(line) > LONGEST_QUOTE:
        line = line[:LONGEST_QUOTE] + "…"
    for live, defused in DEFUSED.items():
        line = line.replace(live, defused)
    line = DOT_IN_NAME.sub("[.]", line)
    return f"`{_escaped(line)}`"


def _envelope(delivery: Delivery, kind: str, lines: list[str], count: int, listed: list[StoredTrace]) -> Json:
    alert = delivery.alert
    view = _view_url(alert)
    title = _link(view, f"{alert.project.name}: {alert}")
    return {
        "type": kind,
        "timestamp": delivery.created.isoformat(),
        "text": "\n".join([title, *lines]),
        "unfurl_links": False,
        "data": {
            "alert": alert.pk,
            "project": alert.project_id,
            "count": count,
            "url": view,
            "traces": [{"id": trace.pk, "url": _trace_url(alert, trace)} for trace in listed],
        },
    }


def _headline(alert: Alert, count: int) -> tuple[str, str]:
    if alert.about == Alert.About.GATE:
        return "gate.waiting", f"{count:,} {pluralize(count, 'call waits,calls wait')} for a person."
    return "traces.matched", f"{count:,} new {pluralize(count, 'trace matches,traces match')}."


def _line(alert: Alert, trace: StoredTrace) -> str:
    parts = ["•", _link(_trace_url(alert, trace), f"Trace {trace.pk}")]
    if alert.with_text and not _is_being_labelled(trace):
        parts += map(inert, _masked_words(trace))
    return " ".join(parts)


def _is_being_labelled(trace: StoredTrace) -> bool:
    """Blinded reviewers may read the channel too."""
    open_studies = Study.objects.filter(project_id=trace.project_id, closed=None)
    return StoredTrace.objects.filter(held_by(open_studies), pk=trace.pk).exists()


def _masked_words(trace: StoredTrace) -> list[str]:
    """Its name, the call that waits, and its main finding. All are masked before they are cut short."""
    loaded = load(trace.pk)
    redactor = Redactor(loaded.record)
    words = []
    if loaded.id is not None:
        words.append(redactor.excerpt(str(loaded.id)))
    for tool in Decision.objects.filter(trace=trace).values_list("tool", flat=True):
        words.append(redactor.excerpt(tool))
    for finding in flagging_findings().filter(trace=trace, main=True):
        pointer, start, end = finding.evidence[0]
        source = text_at(loaded.record, pointer)
        quote = redactor.excerpt(source, start, end)
        if parse_json(source):  # arguments are JSON, whose escapes are hard to read
            quote = redactor.excerpt(parse_json(f'"{quote}"') or quote)
        words.append(f"{risk_title(finding.risk)}: {quote}")
    return words


def _view_url(alert: Alert) -> str:
    triage = _absolute(alert, reverse("triage", args=[alert.project_id]))
    return f"{triage}?{alert.query}" if alert.query else triage


def _trace_url(alert: Alert, trace: StoredTrace) -> str:
    return _absolute(alert, reverse("trace", args=[trace.pk]))


def _absolute(alert: Alert, path: str) -> str:
    return (settings.PUBLIC_URL or alert.site) + path


def _link(url: str, label: str) -> str:
    return f"<{_escaped(url)}|{_escaped(label)}>"


def _escaped(text: str) -> str:
    """Slack reads only these three entities."""
    return escape(text, quote=False)
