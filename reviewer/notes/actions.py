"""Group notes into themes, draft a codebook from them, and export notes.

A theme is a name on its notes. So it goes with the last of them, and a blind hides it with them.
"""

from collections.abc import Collection
from itertools import count

from django.db import transaction
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from ingest.locks import hold_off_deletions
from reviewer.access import held_by, log_view, visible_traces
from reviewer.codebooks.actions import checked, save_draft, versions
from reviewer.models import Member
from reviewer.models.timeline import Authorship, Comment
from reviewer.models.triage import Change
from reviewer.notes.examples import example_of
from reviewer.notes.reading import Kind, Note, matching, name_traces, notes_on, themes_of, visible_notes
from reviewer.notes.serializers import NoteSerializer
from reviewer.web.errors import Conflict, Refused
from scoring.codebooks.writing import from_themes
from scoring.corpus import writers
from scoring.models import StoredCodebook

MOST_THEMES = 40
MOST_EXAMPLES = 5
TABLES = {Kind.COMMENT: Comment, Kind.FINDING: Authorship, Kind.TRIAGE: Change, Kind.TAG: Change}


def group(member: Member, notes: Collection[str], theme: str) -> None:
    """Move the notes with these ids to a theme, which may be new. An empty name takes them out of theirs."""
    visible = visible_notes(member)
    ids = set(notes)
    chosen = [note for note in visible if note.id in ids]
    if len(chosen) < len(ids):
        raise Conflict("Some of these notes are no longer there, so nothing was changed. Reload the list.")
    _move(member, chosen, _as_spelled(theme, visible))


def rename_theme(member: Member, theme: str, name: str) -> None:
    """Another theme's name merges the two. An empty one removes the theme, and keeps its notes."""
    visible = visible_notes(member)
    chosen = [note for note in visible if note.theme == theme]
    if not chosen:
        raise Conflict(f"There is no longer a theme named “{theme}”.")
    others = [note for note in visible if note.theme != theme]
    _move(member, chosen, _as_spelled(name, others))


def draft_codebook(lead: Member, name: str = "") -> StoredCodebook:
    """A yes-or-no question for each theme, the commonest first."""
    counts = themes_of(visible_notes(lead))
    if not counts:
        raise Refused("Put some notes in a theme first. Each theme becomes a question.")
    if len(counts) > MOST_THEMES:
        raise Refused(f"A draft takes at most {MOST_THEMES} themes, and there are {len(counts)}. Merge some.")
    # Every lead can read a draft, including one who is labelling an open study blind.
    open_studies = lead.project.studies.filter(closed=None)
    usable = notes_on(lead.project_id, visible_traces(lead).exclude(held_by(open_studies)))
    commonest_first = sorted(counts, key=lambda theme: -counts[theme])
    themes = {theme: _examples(usable, theme) for theme in commonest_first}
    source = from_themes(name or _unused_name(lead), themes)
    name = checked(source).name
    if versions(lead.project, name):
        raise Conflict(f"There is already a codebook named {name}.")
    return save_draft(lead.project, source)


def export(member: Member, notes: list[Note], suffix: str) -> HttpResponse:
    log_view(member)
    name_traces(member, notes)
    rows = [dict(row) for row in NoteSerializer(notes, many=True).data]
    headers = {"Content-Disposition": content_disposition_header(True, f"notes.{suffix}")}
    if suffix == "csv":
        content = writers.csv_file(rows, list(NoteSerializer().fields))
        return HttpResponse(content, "text/csv; charset=utf-8", headers=headers)
    return HttpResponse(writers.json_lines(rows), "application/jsonl", headers=headers)


@transaction.atomic
def _move(member: Member, notes: list[Note], theme: str) -> None:
    hold_off_deletions(member.project_id)
    for kind, table in TABLES.items():
        ids = [note.pk for note in notes if note.kind == kind]
        table._default_manager.filter(pk__in=ids).update(theme=theme)


def _as_spelled(name: str, notes: list[Note]) -> str:
    """A name that differs from a theme's only in letter case means that theme."""
    spellings = {theme.casefold(): theme for theme in themes_of(notes)}
    return spellings.get(name.casefold(), name)


def _examples(notes: list[Note], theme: str) -> list[str]:
    quoted_first = sorted(matching(notes, {"theme": theme}), key=lambda note: not note.quote)
    distinct = dict.fromkeys(example_of(note) for note in quoted_first)
    return [text for text in distinct if text][:MOST_EXAMPLES]


def _unused_name(lead: Member) -> str:
    taken = set(lead.project.codebooks.values_list("name", flat=True))
    if "themes" not in taken:
        return "themes"
    return next(f"themes-{number}" for number in count(2) if f"themes-{number}" not in taken)
