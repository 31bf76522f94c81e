"""Join a table of scores to traces that are already stored. Each that changes gets a new revision."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.core.files import File
from django.db import transaction
from django.db.models import Q
from django.http import QueryDict

from ingest import ledger
from ingest.hashing import digest
from ingest.job_kinds import JobKind
from ingest.models import StoredTrace
from ingest.scores import Join, ScoreRow, Scores
from reviewer.access import blinding_studies, held_by
from reviewer.models import Member
from reviewer.traces.filters import filtered
from reviewer.traces.tables import MOST_LISTED, named_traces, refusing

BATCH = 200


@dataclass
class Joining:
    lead: Member
    scores: Scores
    join: Join[int]

    @property
    def columns(self) -> list[str]:
        return list(self.scores.label_columns.values())

    @property
    def mark(self) -> str:
        """Stands for which scores go where."""
        return digest([[pk, row.labels] for pk, row in self.join.matched.items()])

    def first_matches(self) -> list[tuple[ScoreRow, StoredTrace | None]]:
        first = list(self.join.matched)[:MOST_LISTED]
        traces = self.lead.project.traces.in_bulk(first)
        return [(self.join.matched[pk], traces.get(pk)) for pk in first]


def join_scores(lead: Member, query: QueryDict, file: File, picks: Mapping[str, str], *, preview: bool) -> Joining:
    found = match_scores(lead, query, file, open_scores(file, picks))
    if not preview:
        queue_revisions(found)
    return found


def open_scores(file: File, picks: Mapping[str, str]) -> Scores:
    with refusing(file):
        return Scores(file, picks)


def match_scores(lead: Member, query: QueryDict, file: File, scores: Scores) -> Joining:
    """Among the traces of a triage query. Those that the lead may not see get no scores, but a row could mean them."""
    with refusing(file):
        scores.check_columns()
    current = lead.project.traces.filter(current=True)
    hidden = current.filter(held_by(blinding_studies(lead))).values_list("pk", flat=True)
    traces = current.filter(Q(pk__in=filtered(lead, query).values("pk")) | Q(pk__in=hidden))
    return Joining(lead, scores, scores.join(named_traces(traces, scores.keys), hidden=set(hidden)))


@transaction.atomic
def queue_revisions(found: Joining) -> None:
    labels = [[pk, row.labels] for pk, row in found.join.matched.items()]
    for rank, start in enumerate(range(0, len(labels), BATCH)):
        ledger.enqueue(JobKind.ADD_SCORES, found.lead.project_id, rank=rank, labels=labels[start : start + BATCH])
