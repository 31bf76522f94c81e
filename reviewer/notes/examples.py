"""A note as a codebook's example, and finding such copies again.

They are found by their words, so it holds through renaming, new versions and files that are carried by hand.
"""

from collections.abc import Iterable

from ingest.models import StoredTrace
from reviewer.notes.reading import Note, Traces, notes_on
from scoring.codebooks import Codebook
from scoring.codebooks.writing import one_line
from scoring.models import StoredCodebook

LONGEST_TEXT = 300
# Shorter words, such as "Gave up", could be anyone's.
DISTINCTIVE = 20
# What a drafted codebook shows. A quote from anywhere else would show reviewers more.
SHOWN = ("/messages/", "/tools/")


def example_of(note: Note) -> str:
    """Empty for a bare tag, which has no words to learn from."""
    text = _text(note)
    if not (note.span and note.span.pointer.startswith(SHOWN)):
        return text
    quote = one_line(note.quote).replace("“", '"').replace("”", '"')
    return f"{text} (From another trace: “{quote}”)"


def example_families(project_id: int, codebook: Codebook) -> set[str]:
    """The traces whose answer a reviewer of this codebook would be shown."""
    examples = _examples(codebook)
    if not examples:
        return set()
    traces = StoredTrace.objects.filter(project_id=project_id)
    # A note on many traces tells the answer to none in particular.
    ids = {note.trace_id for note in notes_on(project_id, traces) if note.traces == 1 and _is_in(note, examples)}
    return set(traces.filter(pk__in=ids).values_list("family", flat=True))


def codebooks_quoting(project_id: int, traces: Traces, among: set[int]) -> list[StoredCodebook]:
    """Those with an example from a note on one of the traces whose id is `among` these."""
    notes = [note for note in notes_on(project_id, traces) if note.trace_id in among]
    if not notes:
        return []
    codebooks = StoredCodebook.objects.filter(project_id=project_id).order_by("pk")
    return [stored for stored in codebooks if _any_is_in(notes, _examples(stored.parsed))]


def _text(note: Note) -> str:
    text = one_line(note.text)
    if len(text) > LONGEST_TEXT:
        return text[:LONGEST_TEXT] + "…"
    return text


def _examples(codebook: Codebook) -> set[str]:
    return {example.text for predicate in codebook.predicates for example in predicate.examples}


def _any_is_in(notes: Iterable[Note], examples: set[str]) -> bool:
    return any(_is_in(note, examples) for note in notes)


def _is_in(note: Note, examples: set[str]) -> bool:
    if example_of(note).strip() in examples:
        return True
    text = _text(note)
    return len(text) >= DISTINCTIVE and any(text in example for example in examples)
