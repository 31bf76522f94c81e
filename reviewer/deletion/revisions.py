"""When a run loses its later revisions, the last one that stays takes their place, with what people did."""

from django.db.models import QuerySet

from ingest.additions import additions_between, merged
from ingest.locks import lock_for_storing
from ingest.models import StoredTrace
from ingest.revisions import amend, repack
from ingest.store import load, load_additions
from ingest.trace import Json
from reviewer.models.triage import Change, ChangedTrace, Standing, State, Tag, WeighedFinding
from reviewer.timeline.revisions import carry_notes
from reviewer.traces.restoring import restore
from reviewer.triage.rescoring import hand_on
from scoring.jobs import project_scanner
from scoring.models import StoredFinding


def step_back(going: QuerySet[StoredTrace], project_id: int) -> list[StoredTrace]:
    """Call it just before they are deleted. Returns the revisions that are current again."""
    earlier = StoredTrace.objects.filter(pk__in=going.values("replaces")).exclude(pk__in=going)
    staying = list(earlier.select_related("replaced_by"))
    ids = [row.pk for row in staying]
    if not ids:
        return []
    restore(project_id, ids)
    going.update(current=False)
    StoredTrace.objects.filter(pk__in=ids).update(current=True)
    carry_notes(project_id, ids)
    hand_on(ids)  # gathers each run's triage on its last revision
    for row in staying:
        last = going.filter(run=row.run).latest("pk")
        for model in (Standing, Tag, ChangedTrace, WeighedFinding):
            model._default_manager.filter(trace_id=last.pk).update(trace_id=row.pk)
        _forget_later_findings(row)
    return staying


def joined_since(restored: list[StoredTrace]) -> dict[StoredTrace, Json]:
    """The scores that were joined to each one's later revisions. They came from no upload, so they stay."""
    joined: dict[StoredTrace, Json] = {}
    for row in restored:
        later = StoredTrace.objects.filter(project_id=row.project_id, run=row.run, pk__gt=row.pk).exclude(run="")
        for revision in later.exclude(amends=None).select_related("replaces").order_by("pk"):
            before = load_additions(revision.replaces or row)
            if added := additions_between(before, load_additions(revision)):
                joined[row] = merged(joined.get(row, {}), added)
    return joined


def join_again(joined: dict[StoredTrace, Json], project_id: int) -> None:
    changes = ((row, repack(row, load(row.pk).record, added)) for row, added in joined.items())
    amend(lock_for_storing(project_id), changes)


def _forget_later_findings(row: StoredTrace) -> None:
    """Their quotes go, and so does a reopening that they caused."""
    own_quotes = StoredFinding.objects.filter(trace=row).values("quote")
    later = WeighedFinding.objects.filter(trace=row).exclude(quote__in=own_quotes)
    if row.dropped and later.exists():  # its own findings are still to come back
        later = later.exclude(quote__in=[each.quote for each in project_scanner(row.project_id)(load(row.pk)).findings])
    later.delete()
    decisions = ChangedTrace.objects.filter(trace=row, change__kind=Change.Kind.STATE, change__undone=False)
    since = row.replaced_by.created
    decisions.filter(change__author=None, change__value=State.OPEN, change__created__gte=since).delete()
    state = decisions.order_by("change_id").values_list("change__value", flat=True).last()
    Standing.objects.filter(trace=row).update(state=state or State.OPEN)
