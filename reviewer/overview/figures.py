"""How a project's runs went: in all, in groups and over time."""

from django.http import QueryDict

from ingest.job_kinds import JobKind
from ingest.trace import Json
from reviewer.models import Member
from reviewer.overview.groups import UPLOAD, Group, groups_by, periods
from reviewer.overview.runs import runs_of
from reviewer.overview.tallies import Counted, Progress, from_worker, too_many, unwatched
from reviewer.traces.fields import field_named
from reviewer.traces.filters import filtered
from scoring.runs.rates import rates
from scoring.runs.run import outcome_scale

MOST_GROUPS = 50


def overview(member: Member, by: str) -> Counted:
    if by != UPLOAD:
        field_named(member, by)  # a worker could not tell the member that it is unknown
    if too_many(filtered(member, QueryDict())):
        return from_worker(member, JobKind.COUNT_OVERVIEW, {"by": by})
    return Counted(count(member, unwatched, by))


def count(member: Member, progress: Progress, by: str) -> Json:
    traces = filtered(member, QueryDict())
    runs = runs_of(traces)
    by_id = {run.key: run for run in runs}
    scale = outcome_scale(runs)

    def rated(group: Group) -> Json:
        # A trace can arrive between two queries.
        own = [by_id[pk] for pk in group.ids if pk in by_id]
        return rates(own, scale) | {"label": group.label, "query": group.query}

    progress(30)
    groups = groups_by(member, traces, by)
    largest = {group.query for group in sorted(groups, key=lambda group: -len(group.ids))[:MOST_GROUPS]}
    shown = [rated(group) for group in groups if group.query in largest]
    progress(60)
    period, spans = periods(traces)
    over_time = list(map(rated, spans))
    progress(85)
    return {
        "scale": scale,
        "all": rates(runs, scale),
        "groups": shown,
        "more_groups": len(groups) - len(shown),
        "period": period,
        "periods": over_time,
        "undated": len(runs) - sum(each["traces"] for each in over_time),
    }
