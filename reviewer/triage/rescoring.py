"""What triage does when traces are scored: keep decisions, reopen for a new finding, and queue the indexing."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q, Subquery
from django.dispatch import receiver

from ingest.models import StoredTrace
from reviewer.models.triage import ChangedTrace, Standing, State, Tag, WeighedFinding
from reviewer.timeline.revisions import carry_notes
from reviewer.traces.filters import flagging_findings
from reviewer.traces.jobs import index_later
from reviewer.triage.actions import SETTLED, Actor, decide, take_turn
from scoring.models import StoredFinding
from scoring.models.signals import traces_scored


@receiver(traces_scored)
def follow_scoring(project_id: int, trace_ids: list[int], again: bool, **_: Any) -> None:
    if trace_ids and not again:
        index_later(project_id, trace_ids)
    if again:  # or a decision that is being made right now would miss these findings, and they it
        take_turn(project_id)
    scored = StoredTrace.objects.filter(pk__in=trace_ids)
    touched = scored.filter(Q(standing__isnull=False) | Q(replaces__standing__isnull=False))
    if pairs := list(touched.values_list("pk", "replaces_id")):
        take_turn(project_id)
        _reopen(project_id, hand_on([pk for pair in pairs for pk in pair if pk]))
    if not again:
        carry_notes(project_id, trace_ids)


def hand_on(trace_ids: list[int]) -> set[int]:
    """Move these traces' triage to their latest revisions, whose ids are returned."""
    latest = set(trace_ids)
    successor = StoredTrace.objects.filter(replaces_id=OuterRef("trace_id")).values("pk")
    while newer := dict(StoredTrace.objects.filter(replaces_id__in=latest).values_list("replaces_id", "pk")):
        # One link of a chain at a time, oldest first.
        moving = {old: newer[old] for old in newer.keys() - newer.values()}
        ahead = {"trace__replaces_id": OuterRef("trace_id")}
        # What was done on the newer revision before it was scored takes precedence.
        Tag.objects.filter(Exists(Tag.objects.filter(**ahead, name=OuterRef("name"))), trace_id__in=moving).delete()
        for standing in Standing.objects.filter(trace__replaces_id__in=moving, trace__replaces__standing__isnull=False):
            _merge(Standing.objects.get(trace__replaced_by=standing.pk), standing)
        for model in (Standing, Tag, ChangedTrace, WeighedFinding):
            model._default_manager.filter(trace_id__in=moving).update(trace_id=Subquery(successor))
        latest = latest - moving.keys() | set(moving.values())
    return latest


def _merge(older: Standing, newer: Standing) -> None:
    newer.state = older.state if newer.state == State.OPEN else newer.state
    newer.assignee_id = newer.assignee_id or older.assignee_id
    newer.save()
    older.delete()


def _reopen(project_id: int, trace_ids: set[int]) -> None:
    settled = Standing.objects.filter(pk__in=trace_ids, state__in=SETTLED).values("pk")
    weighed: defaultdict[int, list[WeighedFinding]] = defaultdict(list)
    found: defaultdict[int, list[StoredFinding]] = defaultdict(list)
    for old in WeighedFinding.objects.filter(trace__in=settled):
        weighed[old.trace_id].append(old)
    # Nobody needs telling about a finding that a person added.
    for finding in flagging_findings().filter(trace__in=settled).exclude(detector="person"):
        found[finding.trace_id].append(finding)
    by_risk = defaultdict(list)
    for pk, findings in found.items():
        if new := _new(findings, weighed[pk]):
            by_risk[max(new, key=lambda finding: finding.severity).risk].append(pk)
    for risk, ids in by_risk.items():
        actor = Actor(project_id, saw_each=True)
        decide(actor, StoredTrace.objects.filter(pk__in=ids), State.OPEN, f"A new finding: {risk}.")


def _new(findings: list[StoredFinding], weighed: list[WeighedFinding]) -> list[StoredFinding]:
    """A late span moves a finding, and a new detector may quote more of it. So either its quote or place will do."""
    for same in (lambda each: (each.risk, each.quote), lambda each: (each.risk, each.evidence[0][0])):
        unclaimed = defaultdict(list)
        for old in weighed:
            unclaimed[same(old)].append(old)
        findings = [
            finding for finding in findings if not (unclaimed[same(finding)] and unclaimed[same(finding)].pop())
        ]
        weighed = [old for group in unclaimed.values() for old in group]
    return findings
