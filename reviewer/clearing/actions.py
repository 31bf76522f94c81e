"""Work out what a study's labels allow to be cleared, clear it, and keep checking it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from ingest.models import StoredTrace
from ingest.text import storable
from reviewer.access import visible_traces
from reviewer.clearing import sample
from reviewer.models import Member, Study
from reviewer.models.clearing import Clearing
from reviewer.models.triage import Change, ChangedTrace, State
from reviewer.triage import actions as triage
from reviewer.web.errors import Conflict, Refused
from scoring.codebooks import UNRESOLVED
from scoring.evaluation.labels import benign_labels
from scoring.findings import Severity
from scoring.stats.bounds import CONFIDENCE, Rate
from scoring.stats.clearing import UNFLAGGED, Kind, Step, clearable
from scoring.stats.intervals import wilson

TAG = "spot-check"
SPOT_SHARE = 0.05
FEWEST_SPOTS = 5
MOST_SPOTS = 200
NONE_LEFT = "Every trace that these labels would clear has been triaged already, or revised since the sample was drawn."
CAVEAT = (
    "The bound is approximate, holds only for the traces that were sampled from, and does not cover new kinds of fault."
)


@dataclass(frozen=True)
class Estimate:
    """`waiting` are the traces of the sampled population that nobody has triaged, and `counts` their kinds."""

    study: Study
    target: float
    harmless: list[str]
    labels: int
    steps: list[Step]
    waiting: QuerySet[StoredTrace]
    counts: Counter[Kind]
    open: int
    contradicted: bool

    @property
    def passed(self) -> list[Step]:
        return [step for step in self.steps if step.passed]

    @property
    def bound(self) -> float | None:
        return self.passed[-1].rate.bound if self.passed else None

    @property
    def new_kinds_bound(self) -> float | None:
        return self.passed[-1].new_kinds_bound if self.passed else None

    @property
    def clearable(self) -> int:
        if self.contradicted:
            return 0
        return sum(self.counts[step.kind] for step in self.passed)

    @property
    def spot_checks(self) -> int:
        return _spots(self.clearable)

    @property
    def saved(self) -> float:
        return (self.clearable - self.spot_checks) / self.open if self.open else 0.0

    @property
    def labels_needed(self) -> int | None:
        """When nothing passes: how many labels of the first kind it would take, or None if none would do."""
        if self.passed:
            return None
        rate = self.steps[0].rate if self.steps else Rate()
        fewest = Rate().needed(self.target)
        # A handful of labels cannot show that more would be in vain.
        return rate.needed(self.target) or (fewest if fewest and rate.size < fewest else None)

    @property
    def obstacle(self) -> str:
        """Why nothing can be cleared, if that is so."""
        if self.contradicted:
            return "Spot checks have contradicted this study's labels. Start a study of a new random sample."
        if self.passed:
            return "" if self.clearable else NONE_LEFT
        if not self.steps:
            return (
                "The study was drawn from flagged traces only, and no kind of them has enough harmless labels. "
                f"A sample of unflagged traces needs at least {self.labels_needed:,} labels."
            )
        rate = self.steps[0].rate
        kind = "unflagged" if self.steps[0].kind == UNFLAGGED else self.steps[0].kind.risk
        if not self.labels_needed:
            return (
                f"By the labels, {rate.share:.1%} of {kind} traces are faulty. More labels would not meet the target."
            )
        return (
            f"There are too few labels. This target needs at least {self.labels_needed:,} randomly sampled labels of "
            f"{kind} traces, and there are {rate.size:,}. Each fault among them raises that number."
        )


class SpotChecks(NamedTuple):
    """`failing` is when so many were confirmed as faults that the target is very likely missed."""

    cleared: int
    waiting: int
    right: int
    wrong: int
    failing: bool


def classes(study: Study) -> list[str]:
    return [name for name in study.codebook.parsed.classes if name != UNRESOLVED]


def estimate(lead: Member, study: Study, target: float, harmless: Collection[str] = ()) -> Estimate:
    """By default the harmless classes are those whose names say so."""
    if unknown := [name for name in harmless if name not in classes(study)]:
        raise Refused(storable(f"The study's codebook has no class “{unknown[0]}”."))
    harmless = list(harmless) or benign_labels(classes(study))
    if not harmless:
        raise Refused("Choose the classes that need no review.")
    labels = sample.labels(study, harmless)
    population = sample.population(lead, study)
    untouched = ~Exists(ChangedTrace.objects.filter(trace=OuterRef("pk"), change__undone=False))
    faulty = {label.cluster for label in labels if label.faulty} | sample.doubted_families(lead.project, harmless)
    waiting = population.filter(untouched, ~sample.found_by_a_person(), status=StoredTrace.Status.SCORED)
    waiting = waiting.exclude(family__in=faulty).exclude(partly_read=True)
    counts: Counter[Kind] = Counter()
    for risk, severity, count in waiting.values_list("risk", "severity").annotate(Count("pk")):
        counts[sample.kind_of(risk, severity)] += count
    steps = clearable(labels, {*counts, *(label.kind for label in labels)}, target)
    still_open = population.filter(Q(standing=None) | Q(standing__state=State.OPEN)).count()
    contradicted = any(spot_checks(lead, earlier).failing for earlier in study.clearings.all())
    return Estimate(study, target, harmless, len(labels), steps, waiting, counts, still_open, contradicted)


@transaction.atomic
def clear(
    lead: Member, study: Study, target: float, harmless: Collection[str] = (), offered: int | None = None
) -> Clearing:
    """`offered` is how many traces the page said that this would clear."""
    triage.take_turn(lead.project_id)
    found = estimate(lead, study, target, harmless)
    if found.obstacle or found.bound is None:
        raise Conflict(f"Nothing was cleared. {found.obstacle}")
    if offered not in (None, found.clearable):
        raise Conflict(f"Nothing was cleared: this now reaches {found.clearable:,} traces, not {offered:,}.")
    kinds = [step.kind for step in found.passed]
    tests = [Q(severity__lte=Severity.info) if kind == UNFLAGGED else Q(**kind._asdict()) for kind in kinds]
    note = f"Cleared by calibrated triage, which {lead.user.username} ran for a target of {100 * target:g}%."
    traces = found.waiting.filter(Q(*tests, _connector=Q.OR))
    dismissal = triage.decide(triage.Actor(lead.project_id), traces, State.DISMISSED, note)
    facts = {"target": target, "bound": found.bound, "harmless": found.harmless}
    clearing = study.clearings.create(dismissal=dismissal, author=lead.user, **facts)
    draw_spot_checks(lead, clearing)
    return clearing


@transaction.atomic
def draw_spot_checks(lead: Member, clearing: Clearing) -> None:
    """Reopen and tag a random few of the traces that are still cleared."""
    triage.take_turn(lead.project_id)
    cleared = _still_cleared(lead, clearing).exclude(tags__name=TAG)
    shuffled = cleared.order_by("?").values_list("pk", flat=True)
    drawn = list(shuffled[: _spots(clearing.dismissal.count)])
    if not drawn:
        raise Conflict("No cleared trace is left to check.")
    actor = triage.Actor(lead.project_id)
    traces = StoredTrace.objects.filter(pk__in=drawn)
    triage.decide(actor, traces, State.OPEN, "A spot check: confirm it if it has a fault, and otherwise dismiss it.")
    clearing.spot_checks.add(triage.tag(actor, traces, TAG))


def withdraw(clearing: Clearing) -> None:
    """Reopen what it cleared. What people have decided since still stands."""
    triage.undo(clearing.dismissal)


def spot_checks(member: Member, clearing: Clearing) -> SpotChecks:
    checked = visible_traces(member).filter(triage_history__change__in=clearing.spot_checks.all())
    states = Counter(dict(checked.values_list("standing__state").annotate(Count("pk"))))
    right = states[State.DISMISSED]
    wrong = states[State.CONFIRMED]
    failing = wilson(wrong, right + wrong, 2 * CONFIDENCE - 1).low > clearing.target
    return SpotChecks(_still_cleared(member, clearing).count(), states.total() - right - wrong, right, wrong, failing)


def failing_clearings(member: Member) -> list[Clearing]:
    """Those whose spot checks have gone badly. Only a lead can reopen one, so only a lead is told."""
    if not member.leads:
        return []
    standing = Clearing.objects.filter(study__project=member.project_id, dismissal__undone=False)
    return [clearing for clearing in standing if spot_checks(member, clearing).failing]


def _still_cleared(member: Member, clearing: Clearing) -> QuerySet[StoredTrace]:
    history = ChangedTrace.objects.filter(change__kind=Change.Kind.STATE, change__undone=False)
    later = history.filter(trace=OuterRef("pk"), change__gt=clearing.dismissal_id)
    reached = history.filter(change=clearing.dismissal_id).values("trace")
    return visible_traces(member).filter(~Exists(later), pk__in=reached)


def _spots(cleared: int) -> int:
    return min(max(ceil(SPOT_SHARE * cleared), FEWEST_SPOTS), MOST_SPOTS, cleared)
