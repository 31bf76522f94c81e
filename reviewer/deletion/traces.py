"""Erase stored traces. Foreign keys take most of what quotes them; this takes the rest."""

from operator import attrgetter

from django.db.models import Exists, F, OuterRef

from ingest.models import Body, Project, StoredTrace, Toolset
from ingest.readers.formats import opentelemetry
from ingest.store import run_key
from reviewer.deletion.holders import Traces, count_on_uploads
from reviewer.deletion.items import retire_items
from reviewer.deletion.revisions import join_again, joined_since, step_back
from reviewer.models.live import PendingSpan
from reviewer.models.tallies import Tally
from reviewer.models.triage import Change, ChangedTrace
from reviewer.timeline.stored import forget_outlines
from scoring.models.signals import traces_scored


def with_copies(trace: StoredTrace) -> Traces:
    """The trace, its identical copies and their revisions."""
    copies = StoredTrace.objects.filter(project_id=trace.project_id, digest=trace.digest)
    return with_revisions(copies, trace.project_id)


def with_revisions(traces: Traces, project_id: int) -> Traces:
    """Revisions repeat each other's text, so a run goes as a whole."""
    found = dict(traces.values_list("pk", "run"))
    revisions = StoredTrace.objects.filter(project_id=project_id, run__in=set(found.values())).exclude(run="")
    return StoredTrace.objects.filter(pk__in=[*found, *revisions.values_list("pk", flat=True)])


def with_later_revisions(rows: list[StoredTrace], project_id: int) -> Traces:
    first = {row.run: row.pk for row in sorted(rows, key=attrgetter("pk"), reverse=True)}
    revisions = StoredTrace.objects.filter(project_id=project_id, run__in=first).exclude(run="")
    later = [pk for pk, run in revisions.values_list("pk", "run") if pk > first[run]]
    return StoredTrace.objects.filter(pk__in=[*(row.pk for row in rows), *later])


def erase(traces: Traces, project_id: int, user_id: int) -> None:
    """Needs `lock_for_deleting`. With any revision must come all the later ones."""
    rows = list(traces.only("upload", "amends", "status", "run"))
    if not rows:
        return
    traces = StoredTrace.objects.filter(pk__in=[row.pk for row in rows])
    toolsets = set(Body.objects.filter(trace__in=traces).values_list("toolset", flat=True))
    changes = set(ChangedTrace.objects.filter(trace__in=traces).values_list("change", flat=True))
    retire_items(traces, user_id)
    restored = step_back(traces, project_id)
    scores = joined_since(restored)
    traces.delete()
    _drop_pending_spans(project_id, {row.run for row in rows if row.run})
    Change.objects.filter(~Exists(ChangedTrace.objects.filter(change=OuterRef("pk"))), pk__in=changes).delete()
    Toolset.objects.filter(pk__in=toolsets, body=None).only("pk").delete()
    count_on_uploads(rows, -1)
    Project.objects.filter(pk=project_id).update(deletions=F("deletions") + 1)
    if restored:
        traces_scored.send(None, project_id=project_id, trace_ids=[row.pk for row in restored], again=True)
        join_again(scores, project_id)
    Tally.objects.filter(member__project_id=project_id).delete()
    forget_outlines()


def _drop_pending_spans(project_id: int, runs: set[str]) -> None:
    if not runs:
        return
    staying = StoredTrace.objects.filter(project_id=project_id, run__in=runs).exclude(run="")
    gone = runs - set(staying.values_list("run", flat=True))
    pending = PendingSpan.objects.filter(project_id=project_id)
    waiting = pending.values_list("trace_id", flat=True).distinct()
    pending.filter(trace_id__in=[each for each in waiting if run_key(opentelemetry.LOG.name, each) in gone]).delete()
