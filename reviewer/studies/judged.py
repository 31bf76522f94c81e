"""A judge run's answers as the strata of a sample."""

import re

from django.db.models import QuerySet

from ingest.models import StoredTrace
from reviewer.models.judge import JudgeRun, Verdict
from reviewer.web.errors import Refused
from scoring.codebooks import UNRESOLVED

PREFIX = "judge:"
UNANSWERED = "no answer"


def source_of(run: JudgeRun) -> str:
    return f"{PREFIX}{run.pk}"


def run_named(project_id: int, source: str) -> JudgeRun:
    number = re.fullmatch(rf"{PREFIX}([0-9]{{1,18}})", source)
    if not number:
        raise Refused("Name a judge run by its number, as in judge:7.")
    run = JudgeRun.objects.filter(project_id=project_id, pk=number[1]).first()
    if not run:
        raise Refused(f"This project has no judge run {number[1]}.")
    return run


def strata_of(run: JudgeRun, traces: QuerySet[StoredTrace]) -> dict[int, str]:
    """The judge's class for each of these traces that it has been through. Its failures are a stratum too."""
    if not run.codebook_id:
        raise Refused("Only a run that answered a codebook's questions about a view can be checked by a sample.")
    verdicts = _judged(run).filter(trace__in=traces.values("pk"))
    return {pk: _stratum(label) for pk, label in verdicts.values_list("trace", "label")}


def judged_among(run: JudgeRun, traces: QuerySet[StoredTrace]) -> QuerySet[StoredTrace]:
    return traces.filter(pk__in=_judged(run).values("trace"))


def _judged(run: JudgeRun) -> QuerySet[Verdict]:
    """A run that grew while it was followed counts once, as the last revision that was judged."""
    done = run.verdicts.exclude(state=Verdict.State.PENDING)
    grown = done.filter(trace__amends=None, trace__replaces__isnull=False)
    return done.exclude(trace__in=grown.values("trace__replaces"))


def _stratum(label: str) -> str:
    return UNANSWERED if label in ("", UNRESOLVED) else label
