"""What the unblinded page says beside the timeline: why a trace was flagged, and what could not be checked."""

from collections import defaultdict
from typing import NamedTuple
from urllib.parse import urlencode

from django.contrib.auth.models import User

from ingest.models import StoredTrace
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.timeline.judged import said_of
from reviewer.timeline.notes import Note, Notes
from reviewer.timeline.stored import outline_of
from scoring.custom.patterns import literal
from scoring.custom.suppressions import tool_of
from scoring.findings import Severity
from scoring.jobs import project_scanner
from scoring.risks import RISKS
from scoring.scan import skipped_detectors

MOST_REASONS = 20


class Reason(NamedTuple):
    note: Note
    pk: int
    author: User | None
    # The query that fills in the form for suppressing it.
    suppression: str


class Verdict:
    risks = list(RISKS.values())
    severities = [severity.name for severity in Severity]

    def __init__(self, member: Member, stored: StoredTrace) -> None:
        self.member = member
        self.stored = stored
        rows = list(stored.findings.select_related("authorship__author").order_by("-main", "pk"))
        findings = [row.as_finding() for row in rows]
        comments = stored.comments.select_related("author")
        self.notes = Notes(outline_of(stored), findings, comments, said_of(stored))
        self._rows = dict(zip(map(id, findings), rows, strict=True))

    def reasons(self) -> list[Reason]:
        return [self._reason(note) for note in self.notes.findings[:MOST_REASONS]]

    def _reason(self, note: Note) -> Reason:
        row = self._rows[id(note.finding)]
        author = row.authorship.author if hasattr(row, "authorship") else None
        tool = tool_of(row.as_finding(), self.notes.outline.trace)
        narrowest = {"risk": row.risk, "detector": row.detector, "tool": literal(tool)}
        return Reason(note, row.pk, author, urlencode(narrowest))

    def outcome(self) -> str:
        outcome = self.stored.outcome
        if outcome is None:
            return "not recorded"
        # Where scores go higher, 1 is no pass.
        if outcome not in (0, 1) or visible_traces(self.member).filter(outcome__gt=1).exists():
            return f"{outcome:g}"
        return "passed" if outcome else "failed"

    def unlisted(self) -> int:
        return max(len(self.notes.findings) - MOST_REASONS, 0)

    def skipped(self) -> dict[str, list[str]]:
        """The detectors that could not apply, under each reason."""
        detectors = project_scanner(self.stored.project_id).detectors
        reasons = defaultdict(list)
        for name, reason in skipped_detectors(self.notes.outline.trace.behaviour(), detectors).items():
            reasons[reason].append(name)
        return dict(reasons)

    def newer(self) -> StoredTrace | None:
        return visible_traces(self.member).filter(replaces=self.stored).first()
