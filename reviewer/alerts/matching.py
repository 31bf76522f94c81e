"""What an alert has not seen yet.

Its query is simply asked again, and compared with what it has matched before. So it does not matter what brought a
trace into the view, and nothing that changes traces needs to know about alerts.
"""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from ingest.batching import by_count
from ingest.models import StoredTrace
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.alerts import Alert, Delivery, Match
from reviewer.models.gate import Decision
from reviewer.models.triage import SearchText
from reviewer.traces.filters import filtered

BATCH = 500
NO_USER = 0


def matching(lead: Member, alert: Alert) -> QuerySet[StoredTrace]:
    if alert.about == Alert.About.GATE:
        return waiting(visible_traces(lead))
    return filtered(lead, QueryDict(alert.query)).order_by()


def waiting(traces: QuerySet[StoredTrace]) -> QuerySet[StoredTrace]:
    """Each call that waits for a person has a trace of its own."""
    return traces.filter(pk__in=Decision.waiting_calls().values("trace"))


def backlog(lead: Member, alert: Alert) -> list[int]:
    """It takes in what a blind hides, which would otherwise seem new when the study closes."""
    in_no_pool = User(pk=NO_USER, username=lead.user.username)
    unblinded = Member(project=lead.project, user=in_no_pool, role=lead.role)
    return list(matching(unblinded, alert).values_list("pk", flat=True))


def unseen(lead: Member, alert: Alert) -> tuple[list[int], list[int]]:
    """The ids of the new matches, and of those that only revise a run which has matched before."""
    traces = matching(lead, alert).exclude(Exists(alert.matches.filter(trace=OuterRef("pk"))))
    if alert.about == Alert.About.GATE:
        return list(traces.values_list("pk", flat=True)), []
    runs = dict(_settled(traces, alert).values_list("pk", "run"))
    seen_runs = _seen_runs(alert, sorted(set(runs.values()) - {""}))
    new = [pk for pk, run in runs.items() if run not in seen_runs]
    revised = [pk for pk, run in runs.items() if run in seen_runs]
    return new, revised


def remember(alert: Alert, trace_ids: list[int], delivery: Delivery | None = None) -> None:
    """Needs `hold_off_deletions`."""
    for batch in by_count(trace_ids, BATCH):
        kept = StoredTrace.objects.filter(pk__in=batch).values_list("pk", flat=True)
        Match.objects.bulk_create(Match(alert=alert, trace_id=pk, delivery=delivery) for pk in kept)


def _settled(traces: QuerySet[StoredTrace], alert: Alert) -> QuerySet[StoredTrace]:
    """Until it is scored and indexed, every trace is "not flagged" and lacks every word."""
    scored = traces.exclude(status=StoredTrace.Status.PENDING)
    if "q" not in QueryDict(alert.query):
        return scored
    return scored.filter(Exists(SearchText.objects.filter(trace=OuterRef("pk"))))


def _seen_runs(alert: Alert, runs: list[str]) -> set[str]:
    revisions = StoredTrace.objects.filter(project_id=alert.project_id).exclude(run="")
    seen = revisions.filter(Exists(alert.matches.filter(trace=OuterRef("pk"))))
    found: set[str] = set()
    for batch in by_count(runs, BATCH):
        found.update(seen.filter(run__in=batch).values_list("run", flat=True))
    return found
