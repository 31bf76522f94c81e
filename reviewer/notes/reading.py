"""Comments, people's findings, triage notes and tags, read as one list."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Count, Min, QuerySet
from django.urls import reverse
from django.utils.http import urlencode

from ingest.models import StoredTrace
from ingest.text import Span
from reviewer.access import name_after_files, visible_traces
from reviewer.models import Member
from reviewer.models.timeline import Authorship, Comment
from reviewer.timeline.quotes import quote_old_comments
from reviewer.traces.noted import in_words, noting_changes, reached_by
from reviewer.traces.terms import terms
from scoring.risks import risk_title

Traces = QuerySet[StoredTrace]


class Kind(models.TextChoices):
    COMMENT = "comment"
    FINDING = "finding"
    TRIAGE = "triage", "Triage note"
    TAG = "tag"


@dataclass
class Note:
    kind: Kind
    # Of its comment, finding or change.
    pk: int
    author: str
    created: datetime | None
    theme: str
    text: str
    # One act of triage can reach many traces. This is the first, and `traces` counts those that the reader may see.
    trace_id: int
    traces: int = 1
    # A finding's name, a tag, or what a triage note was written with.
    title: str = ""
    quote: str = ""
    span: Span | None = None
    trace_name: str = field(default="", init=False)

    @property
    def id(self) -> str:
        return f"{self.kind.value}-{self.pk}"

    @property
    def step(self) -> int | None:
        return self.span.step if self.span else None

    @property
    def url(self) -> str:
        page = reverse("trace", args=[self.trace_id])
        if not self.span:
            return page
        return f"{page}?{urlencode({'at': self.span.pointer})}"


def visible_notes(member: Member) -> list[Note]:
    return notes_on(member.project_id, visible_traces(member))


def notes_on(project_id: int, traces: Traces) -> list[Note]:
    """Newest first, in a fixed number of queries."""
    quote_old_comments(project_id)
    notes = [*_comments(traces), *_findings(traces), *_changes(project_id, traces)]
    return sorted(notes, key=_age, reverse=True)


def matching(notes: list[Note], query: Mapping[str, Any]) -> list[Note]:
    """`query` is a valid `NoteQuery`."""
    for name in ("kind", "author", "theme"):
        if query.get(name):
            notes = [note for note in notes if getattr(note, name) == query[name]]
    if query.get("themed") is not None:
        notes = [note for note in notes if bool(note.theme) == query["themed"]]
    if query.get("q"):
        notes = _holding(notes, query["q"])
    return notes


def themes_of(notes: list[Note]) -> dict[str, int]:
    """How many notes each has, in the order of their names."""
    counts = Counter(note.theme for note in notes if note.theme)
    return {name: counts[name] for name in sorted(counts, key=str.casefold)}


def name_traces(member: Member, notes: list[Note]) -> None:
    traces = StoredTrace.objects.in_bulk({note.trace_id for note in notes})
    name_after_files(member, traces.values())
    for note in notes:
        note.trace_name = str(traces.get(note.trace_id, ""))


def _holding(notes: list[Note], typed: str) -> list[Note]:
    wanted = terms(typed)
    if not wanted:
        return []
    found = []
    for note in notes:
        words = in_words(note.title, note.text, note.quote)
        if all((term.needle in words) != term.excluded for term in wanted):
            found.append(note)
    return found


def _age(note: Note) -> tuple[float, int]:
    """An earlier release did not record when a finding was added."""
    return note.created.timestamp() if note.created else 0, note.pk


def _comments(traces: Traces) -> Iterator[Note]:
    for row in Comment.objects.filter(trace__in=traces).select_related("author"):
        yield Note(
            kind=Kind.COMMENT,
            pk=row.pk,
            author=row.author.username,
            created=row.created,
            theme=row.theme,
            text=row.text,
            trace_id=row.trace_id,
            quote=row.quote or "",
            span=row.spans[0],
        )


def _findings(traces: Traces) -> Iterator[Note]:
    for row in Authorship.objects.filter(finding__trace__in=traces).select_related("author", "finding"):
        finding = row.finding
        yield Note(
            kind=Kind.FINDING,
            pk=row.pk,
            author=row.author.username,
            created=row.created,
            theme=row.theme,
            text=finding.explanation,
            trace_id=finding.trace_id,
            title=risk_title(finding.risk),
            quote=finding.quote,
            span=Span(*finding.evidence[0]),
        )


def _changes(project_id: int, traces: Traces) -> Iterator[Note]:
    changes = noting_changes(project_id)
    seen = reached_by(changes).filter(trace__in=traces).values_list("change_id")
    reach = {pk: (first, count) for pk, first, count in seen.annotate(Min("trace_id"), Count("pk"))}
    for row in changes.select_related("author"):
        if row.pk not in reach:
            continue
        first, count = reach[row.pk]
        yield Note(
            kind=Kind.TAG if row.tag else Kind.TRIAGE,
            pk=row.pk,
            author=row.who,
            created=row.created,
            theme=row.theme,
            text=row.note,
            trace_id=first,
            traces=count,
            title=row.tag or row.summary,
        )
