"""Gather a scorecard's cases from the traces that a member may see."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from ingest.fields import storable
from ingest.models import StoredTrace
from ingest.store import load_many
from reviewer.access import access_results, visible_traces
from reviewer.judge.actions import visible_verdicts
from reviewer.models import Member, Study
from reviewer.models.judge import JudgeRun, Verdict
from reviewer.studies.records import load_record
from reviewer.web.errors import Refused
from scoring.codebooks import UNRESOLVED
from scoring.custom.plugins import ADDED_BY
from scoring.evaluation.labels import Known, known_labels
from scoring.evaluation.scorecard import ERROR, MAX_LABELS, CannotScore, Case, Scorecard, said, score
from scoring.evaluation.taxonomy import coarser
from scoring.findings import Severity, main_finding
from scoring.jobs import project_scanner
from scoring.judge.verdicts import SETTINGS
from scoring.models import DetectorError, StoredFinding
from scoring.risks import RISKS

# Labels are inside the compressed traces, so a page can read only so many.
NEWEST = 5000
SHOWN_MISTAKES = 50
ALL = "all"


@dataclass(frozen=True)
class Mistake:
    trace: int
    name: str
    known: str
    said: str


@dataclass(frozen=True)
class Comparison:
    """`subjects` and `truths` are what can be chosen, each with its title."""

    subject: str
    truth: str
    subjects: dict[str, str]
    truths: dict[str, str]
    # Whether older traces' labels went unread.
    truncated: bool
    # Whether the study's items have unequal sampling weights, which a scorecard does not apply.
    stratified: bool
    scorecard: Scorecard | None
    mistakes: list[Mistake]
    # How many traces of a run of the judge have no verdict yet.
    unjudged: int = 0


def compare(
    member: Member, subject: str = "", truth: str = "", level: str = "fine", benign: Collection[str] = ()
) -> Comparison:
    """Compare a subject (`all`, a detector's name, `judge:RUN`) with a truth (`labels:SOURCE`, `study:ID`)."""
    subject = subject or ALL
    traces = visible_traces(member).exclude(status=StoredTrace.Status.PENDING)
    for_risks = JudgeRun.objects.filter(project=member.project, study=None, codebook=None)
    runs = {f"judge:{run.pk}": run for run in for_risks}
    subjects = {ALL: "All detectors"} | {each.name: each.name for each in project_scanner(member.project_id).detectors}
    subjects |= {key: f"Judge, run {run.pk} ({run})" for key, run in runs.items()}
    if subject not in subjects:
        raise Refused(f"There is nothing named {subject} to measure. It may be switched off.")
    if run := runs.get(subject):
        traces = traces.filter(pk__in=visible_verdicts(member, run).values("trace"))
        level = coarser(level, SETTINGS[run.setting].level)

    newest = list(traces.filter(current=True).order_by("-pk").values_list("pk", flat=True)[: NEWEST + 1])
    labels = _labels(newest[:NEWEST])
    studies = {f"study:{study.pk}": study for study in Study.objects.filter(project=member.project).order_by("-pk")}
    truths = {key: f"Labels: {key.partition(':')[2]}" for key in labels}
    truths |= {key: f"Consensus: {study}" for key, study in studies.items()}
    truth = truth or min(labels, key=lambda key: _preference(labels[key]), default="")
    if truth and truth not in truths and not truth.startswith("labels:"):
        raise Refused(f"There is nothing named {truth} to compare with.")

    known = _consensus(member, studies[truth]) if truth in studies else labels.get(truth, {})
    traces = traces.filter(_among(known))
    rows = [row for row in traces.only("external_id", "steps").order_by("pk") if row.pk in known]
    answers = _verdicts(run) if run else _findings(traces, subject)
    cases = {row: Case(known[row.pk], answers[row.pk], row.steps) for row in rows}
    try:
        card = score(list(cases.values()), level, benign) if cases else None
    except CannotScore as error:
        raise Refused(str(error)) from error
    mistakes = [
        Mistake(row.pk, str(row), case.truth.label, case.said.label)
        for row, case in cases.items()
        if card and not card.agrees(case.truth.label, case.said.label)
    ]
    truncated = len(newest) > NEWEST and truth not in studies
    stratified = truth in studies and _is_stratified(studies[truth])
    unjudged = run.verdicts.filter(state=Verdict.State.PENDING).count() if run else 0
    shown = mistakes[:SHOWN_MISTAKES]
    return Comparison(subject, truth, subjects, truths, truncated, stratified, card, shown, unjudged)


def _among(ids: Collection[int]) -> Q:
    """A superset, as a list of every id can pass SQLite's limit on parameters."""
    return Q(pk__range=(min(ids, default=0), max(ids, default=0)))


def _labels(trace_ids: list[int]) -> dict[str, dict[int, Known]]:
    labels: defaultdict[str, dict[int, Known]] = defaultdict(dict)
    for pk, trace in load_many(trace_ids):
        for source, label in known_labels(trace).items():
            labels[f"labels:{storable(source)}"][pk] = label
    return {key: each for key, each in labels.items() if len({label for label, _ in each.values()}) <= MAX_LABELS}


def _preference(labels: dict[int, Known]) -> int:
    """The source that names most risks says most about a detector."""
    return -sum(label in RISKS for label, _ in labels.values())


def _consensus(member: Member, study: Study) -> dict[int, Known]:
    access_results(member.user, study.pk)
    traces = dict(study.items.values_list("pk", "trace_id"))
    classes = {traces[result.id]: result.consensus for result in load_record(study).with_traces}
    return {pk: Known(name) for pk, name in classes.items() if name and name != UNRESOLVED}


def _is_stratified(study: Study) -> bool:
    return study.items.filter(practice=False).order_by().values("weight").distinct().count() > 1


def _verdicts(run: JudgeRun) -> dict[int, Known]:
    rows = run.verdicts.values_list("trace_id", "state", "label", "step")
    return {pk: Known(ERROR if state == Verdict.State.ERRORED else label, step) for pk, state, label, step in rows}


def _findings(traces: QuerySet[StoredTrace], detector: str) -> dict[int, Known]:
    findings = StoredFinding.objects.filter(trace__in=traces, severity__gt=Severity.info).exclude(detector__in=ADDED_BY)
    errors = DetectorError.objects.filter(trace__in=traces)
    if detector != ALL:
        findings = findings.filter(detector=detector)
        errors = errors.filter(detector__in=(detector, ALL))
    found = defaultdict(list)
    for row in findings:
        found[row.trace_id].append(row.as_finding())
    failed = set(errors.values_list("trace_id", flat=True))
    answers = {pk: said(main_finding(found[pk]), failed=pk in failed) for pk in {*found, *failed}}
    return defaultdict(lambda: said(None), answers)
