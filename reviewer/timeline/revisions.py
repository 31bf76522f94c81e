"""When a trace is revised, what people added to it follows the text that they cited into the new revision."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache

from django.db import transaction

from ingest.locks import hold_off_deletions
from ingest.models import StoredTrace
from ingest.store import load
from ingest.text import Span, leaves, resolve
from ingest.trace import Json
from reviewer.models.timeline import Authorship, Comment
from reviewer.traces.restoring import restore
from scoring.jobs import add_findings, remove_findings


def latest_revision(stored: StoredTrace) -> StoredTrace:
    if not stored.run:
        return stored
    return StoredTrace.objects.filter(project_id=stored.project_id, run=stored.run).exclude(run="").latest("pk")


@contextmanager
def noting(stored: StoredTrace, spans: tuple[Span, ...]) -> Iterator[tuple[StoredTrace, tuple[Span, ...]]]:
    """A transaction for saving a note, and where it belongs: on the latest revision, if that still has its text."""
    latest = latest_revision(stored)
    place = stored, spans
    if latest != stored:
        moved = _followed(spans, load(stored.pk).record, load(latest.pk).record)
        if moved:
            place = latest, moved
    with transaction.atomic():
        hold_off_deletions(stored.project_id)
        restore(stored.project_id, [place[0].pk])
        yield place
    # A revision that came meanwhile may have collected the run's notes before this one was there.
    newer = latest_revision(latest)
    if newer != latest:
        carry_notes(stored.project_id, [newer.pk])


def carry_notes(project_id: int, trace_ids: list[int]) -> None:
    revised = StoredTrace.objects.filter(pk__in=trace_ids, current=True).exclude(run="")
    latest = dict(revised.values_list("run", "pk"))
    if not latest:
        return
    earlier = StoredTrace.objects.filter(project_id=project_id, run__in=latest, current=False).exclude(run="")
    record = cache(lambda pk: load(pk).record)
    for comment in Comment.objects.filter(trace__in=earlier).select_related("trace"):
        pk = latest[comment.trace.run]
        if spans := _followed(comment.spans, record(comment.trace_id), record(pk)):
            Comment.objects.filter(pk=comment.pk).update(trace_id=pk, evidence=spans)
    for added in Authorship.objects.filter(finding__trace__in=earlier).select_related("finding__trace"):
        old = added.finding
        pk = latest[added.finding.trace.run]
        finding = old.as_finding()
        if spans := _followed(finding.evidence, record(old.trace_id), record(pk)):
            [row] = add_findings(pk, [replace(finding, evidence=spans)])
            kept = {"author_id": added.author_id, "created": added.created, "theme": added.theme}
            Authorship.objects.get_or_create(finding=row, defaults=kept)
            remove_findings(old.trace_id, [old.pk])


def _followed(spans: Sequence[Span], old: Json, new: Json) -> tuple[Span, ...]:
    """The same spans in the new revision, or none if any of their text has gone."""
    moved = (_follow(span, old, new) for span in spans)
    found = tuple(span for span in moved if span)
    return found if len(found) == len(spans) else ()


def _follow(span: Span, old: Json, new: Json) -> Span | None:
    return _same_occurrence(span, old, new) or _same_or_later_step(span, old, new)


def _same_occurrence(span: Span, old: Json, new: Json) -> Span | None:
    """A better reader can put a text anywhere. If it occurs as often as before, its third time is still its third."""
    whole = resolve(old, span.pointer)
    if not isinstance(whole, str):
        return None
    part = span.pointer.split("/")[1]
    before, after = (_occurrences(whole[span.start : span.end], record, part) for record in (old, new))
    if span not in before or len(before) != len(after):
        return None
    return after[before.index(span)]


def _occurrences(quote: str, record: Json, part: str) -> list[Span]:
    texts = (text for text in leaves(record.get(part), f"/{part}") if text.is_string)
    pattern = re.compile(re.escape(quote))
    return [Span(text.pointer, *found.span()) for text in texts for found in pattern.finditer(text.value)]


def _same_or_later_step(span: Span, old: Json, new: Json) -> Span | None:
    """A late entry pushes messages down, so the text is looked for at its own step and then at each later one."""
    pointers = [span.pointer]
    if span.pointer.startswith("/messages/"):
        _, _, step, rest = span.pointer.split("/", 3)
        pointers = [f"/messages/{later}/{rest}" for later in range(int(step), len(new["messages"]))]
    cited = resolve(old, span.pointer)
    for pointer in pointers:
        with suppress(LookupError, TypeError, ValueError):
            if resolve(new, pointer) == cited:
                return span._replace(pointer=pointer)
    return None
