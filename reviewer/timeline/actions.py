"""What a person can add to a trace."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from ingest.models import StoredTrace
from ingest.text import Span, resolve
from reviewer.models import Member
from reviewer.models.timeline import Authorship, Comment
from reviewer.timeline.stored import outline_of
from reviewer.web.errors import Conflict, Refused
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings, remove_findings
from scoring.models import StoredFinding

Evidence = Iterable[Mapping[str, Any]]


@transaction.atomic
def add_finding(
    member: Member, stored: StoredTrace, *, risk: str, severity: str, explanation: str, evidence: Evidence
) -> StoredFinding:
    """Adding the same risk on the same text again changes one's own finding, but never someone else's."""
    finding = Finding(risk, Severity[severity], _spans(stored, evidence), explanation, detector="person")
    others = Authorship.objects.filter(finding__trace=stored, finding__risk=risk).exclude(author=member.user)
    for other in others.select_related("finding", "author"):
        if other.finding.as_finding().evidence == finding.evidence:
            raise Conflict(f"{other.author} has already added this finding. Comment on it instead.")
    [row] = add_findings(stored.pk, [finding])
    Authorship.objects.get_or_create(finding=row, defaults={"author": member.user})
    return row


def remove_finding(finding: StoredFinding) -> None:
    remove_findings(finding.trace_id, [finding.pk])


def add_comment(member: Member, stored: StoredTrace, *, text: str, evidence: Evidence) -> Comment:
    return Comment.objects.create(trace=stored, author=member.user, text=text, evidence=_spans(stored, evidence))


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
            text = resolve(outline_of(stored).trace.record, pointer)
        except (LookupError, TypeError, ValueError):
            text = None
        # Python would take -1 as an index, and JSON Pointer does not.
        if not isinstance(text, str) or (pointer.startswith("/messages/") and not pointer.split("/")[2].isdecimal()):
            raise Refused(f"Only a string of the trace can be cited, and {pointer!a} is not one.")
        if not 0 <= start < end <= len(text):
            raise Refused(f"{pointer!a} has {len(text)} characters, so {start} to {end} is not a part of it.")
    return spans
