"""Ask the database's own text index: FTS5 on SQLite, a tsvector under GIN on PostgreSQL."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Greatest, StrIndex, Substr

from reviewer.models.triage import SearchText
from reviewer.traces.terms import Term

BEFORE, AFTER = 30, 100


def holding(terms: Sequence[Term]) -> RawSQL:
    """A subquery for the ids of the traces that hold every term."""
    # A word is only letters and digits, so quoting it needs no escapes.
    if connection.vendor == "sqlite":
        match = " AND ".join(f'"{" ".join(term.words)}"{"*" * term.prefix}' for term in terms)
        return RawSQL("SELECT rowid FROM reviewer_textindex WHERE reviewer_textindex MATCH %s", [match])
    query = " & ".join(" & ".join(f"'{word}'" for word in term.words) + ":*" * term.prefix for term in terms)
    phrases = [term.needle for term in terms if len(term.words) > 1]
    select = "SELECT trace_id FROM reviewer_searchtext WHERE vector @@ %s::tsquery"
    return RawSQL(select + " AND strpos(words, %s) > 0" * len(phrases), [query, *phrases])


def count_to(limit: int, matches: RawSQL) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({matches.sql} LIMIT %s) AS matches", [*matches.params, limit])
        return cursor.fetchone()[0]


def excerpts(trace_ids: Sequence[int], term: Term) -> dict[int, tuple[str, str, str]]:
    """The words before a term, the term and the words after it, in each trace."""
    start = Greatest(StrIndex("words", Value(term.needle)) - BEFORE, 1)
    around = Substr("words", start, BEFORE + len(term.needle) + AFTER)
    found = {}
    for pk, text in SearchText.objects.filter(pk__in=trace_ids).values_list("pk", around):
        before, match, after = text.partition(term.needle)
        if not match:  # it was found by a note
            continue
        found[pk] = (before.partition(" ")[2] + " ", match.strip(), " " * (not term.prefix) + after.rpartition(" ")[0])
    return found
