"""Which traces people have written on, and which of those a search finds by what they wrote."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewer.models.timeline import Authorship, Comment
from reviewer.models.triage import Change, ChangedTrace
from reviewer.traces.terms import Term, searchable, split


def noting_changes(project_id: int) -> QuerySet[Change]:
    """The acts of triage that say something in a person's own words: a note or a tag."""
    by_people = Change.objects.filter(project_id=project_id, undone=False).exclude(author=None)
    return by_people.filter(Q(kind=Change.Kind.TAG) | ~Q(note=""))


def reached_by(changes: QuerySet[Change]) -> QuerySet[ChangedTrace]:
    """A bare tag stops being a note on a trace when it is taken off."""
    taken_off = ChangedTrace.objects.filter(
        trace_id=OuterRef("trace_id"),
        change_id__gt=OuterRef("change_id"),
        change__kind=Change.Kind.UNTAG,
        change__value=OuterRef("change__value"),
        change__undone=False,
    )
    return ChangedTrace.objects.filter(~Q(change__note="") | ~Exists(taken_off), change__in=changes)


def in_words(*texts: str) -> str:
    """What a term's `needle` is looked for in."""
    return searchable(split(" ".join(texts)))


def noted_with(project_id: int, terms: Sequence[Term]) -> list[Q]:
    """For each term, a test of whether a trace has a note that holds it. It is empty if no note does.

    People write few notes, and change them at any time, so they are read and not indexed.
    """
    if not terms:
        return []
    comments = Comment.objects.filter(trace__project_id=project_id).values_list("trace_id", "text")
    findings = Authorship.objects.filter(finding__trace__project_id=project_id)
    named = findings.values_list("finding__trace_id", "finding__risk", "finding__explanation")
    on_traces = [(pk, in_words(text)) for pk, text in comments]
    on_traces += [(pk, in_words(name, text)) for pk, name, text in named]
    changes = noting_changes(project_id).only("kind", "value", "note")
    on_changes = [(change.pk, in_words(change.tag, change.note)) for change in changes]
    tests = []
    for term in terms:
        trace_ids = {pk for pk, words in on_traces if term.needle in words}
        change_ids = [pk for pk, words in on_changes if term.needle in words]
        if trace_ids or change_ids:
            reached = reached_by(Change.objects.filter(pk__in=change_ids))
            tests.append(Q(pk__in=trace_ids) | Q(pk__in=reached.values("trace_id")))
        else:
            tests.append(Q())
    return tests
