from django.http import QueryDict

from ingest.job_kinds import JobKind
from ingest.trace import Json
from reviewer.models import Member
from reviewer.overview.runs import runs_of
from reviewer.overview.tallies import Counted, Progress, from_worker, too_many, unwatched
from reviewer.traces.filters import filtered
from scoring.runs.comparison import compare

MOST_LISTED = 200


def comparison(member: Member, a: str, b: str) -> Counted:
    if too_many(filtered(member, QueryDict(a)), filtered(member, QueryDict(b))):
        return from_worker(member, JobKind.COUNT_COMPARISON, {"a": a, "b": b})
    return Counted(count(member, unwatched, a, b))


def count(member: Member, progress: Progress, a: str, b: str, most: int | None = MOST_LISTED) -> Json:
    before = runs_of(filtered(member, QueryDict(a)))
    progress(30)
    after = runs_of(filtered(member, QueryDict(b)))
    progress(60)
    return compare(before, after, most)
