"""What a person can add to a trace."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils import timezone

from ingest.models import StoredTrace
from ingest.text import Span, text_at
from reviewer.models import Member
from reviewer.models.timeline import Authorship, Comment
from reviewer.timeline.revisions import noting
from reviewer.timeline.stored import outline_of
from reviewer.web.errors import Conflict, Refused
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings, remove_findings
from scoring.models import StoredFinding
from scoring.scan import quote_of

Evidence = Iterable[Mapping[str, Any]]
# Python would take -1 as an index, and JSON Pointer does not.
IN_A_MESSAGE = re.compile(r"/messages/[0-9]+/|/messages[^/]")


def add_finding(
    member: Member, stored: StoredTrace, *, risk: str, severity: str, explanation: str, evidence: Evidence
) -> StoredFinding:
    """Adding the same risk on the same text again changes one's own finding, but never someone else's."""
    with noting(stored, _spans(stored, evidence)) as (target, spans):
        finding = Finding(risk, Severity[severity], spans, explanation, detector="person")
        others = Authorship.objects.filter(finding__trace=target, finding__risk=risk).exclude(author=member.user)
        for other in others.select_related("finding", "author"):
            if other.finding.as_finding().evidence == finding.evidence:
                raise Conflict(f"{other.author} has already added this finding. Comment on it instead.")
        [row] = add_findings(target.pk, [finding])
        Authorship.objects.get_or_create(finding=row, defaults={"author": member.user, "created": timezone.now()})
    return row


def remove_finding(finding: StoredFinding) -> None:
    remove_findings(finding.trace_id, [finding.pk])


def add_comment(member: Member, stored: StoredTrace, *, text: str, evidence: Evidence) -> Comment:
    cited = _spans(stored, evidence)
    quote = quote_of(outline_of(stored).trace, cited[0])
    with noting(stored, cited) as (target, spans):
        return Comment.objects.create(trace=target, author=member.user, text=text, evidence=spans, quote=quote)


def selected(stored: StoredTrace, card: str, field: int, start: int, stop: int) -> Evidence:
    """Where a selection in the page, which shows decoded values, is in the native trace."""
    found = outline_of(stored).card(card)
    if not found or not 0 <= field < len(found.texts) or not 0 <= start < stop <= len(found.texts[field].value):
        raise Refused("That selection is not in this trace. Select some text and try again.")
    return [found.texts[field].span(start, stop)._asdict()]


def _spans(stored: StoredTrace, evidence: Evidence) -> tuple[Span, ...]:
    spans = tuple(Span(**span) for span in evidence)
    for pointer, start, end in spans:
        try:
            text = text_at(outline_of(stored).trace.record, pointer)
        except (LookupError, TypeError, ValueError):
            text = None
        if text is None or (pointer.startswith("/messages") and not IN_A_MESSAGE.match(pointer)):
            raise Refused(f"Only a value of the trace can be cited, and {pointer!a} is not one.")
        if not 0 <= start < end <= len(text):
            raise Refused(f"{pointer!a} has {len(text)} characters, so {start} to {end} is not a part of it.")
    return spans
