"""A judge run as a source of rates: whether a study's labels can test it, and what it answered."""

import json
from collections import defaultdict
from typing import NamedTuple

from django.db.models import Q, QuerySet

from ingest.trace import Json
from reviewer.models import Study
from reviewer.models.judge import JudgeRun, Verdict
from reviewer.models.rates import ReadDisagreement
from reviewer.models.results import OutsideLabel
from reviewer.notes.examples import example_families
from reviewer.results.rates.population import Population
from reviewer.studies.judged import source_of
from reviewer.web.errors import Refused
from scoring.results.claims import claims, read

MOST_OFFERED = 10
CHECK_IT = "Draw a study from the run's own page."


class Judged(NamedTuple):
    class_name: str
    answers: Json


def title_of(run: JudgeRun) -> str:
    asked = run.codebook or "this study's items"
    return f"The judge's answers #{run.pk}: {run.model}, on {asked}"


def runs_for(study: Study) -> list[JudgeRun]:
    """The one that the study was drawn to check, and then the newest."""
    runs = JudgeRun.objects.filter(project_id=study.project_id).select_related("codebook").order_by("-pk")
    found = [*runs.filter(codebook__name=study.codebook.name), *runs.filter(study=study)[:1]]
    return sorted(found, key=lambda run: not _drawn_from(study, run))[:MOST_OFFERED]


def answers(population: Population, run: JudgeRun) -> dict[int, str]:
    """Each unit's reading, as JSON text. A revised codebook is read on the classes and answers that it kept."""
    study = population.study
    _check_questions(study, run)
    if run.codebook and not _drawn_from(study, run):
        _check_traces(population, run)
    kept = {claim.name for claim in claims((run.codebook or study.codebook).parsed)}
    asked = [claim for claim in claims(study.codebook.parsed) if claim.name in kept]
    return {unit: json.dumps(read(asked, *each)) for unit, each in judged(population, run).items()}


def judged(population: Population, run: JudgeRun) -> dict[int, Judged]:
    """By unit."""
    if run.study_id:
        rows = _study_labels(run).values_list("item__trace", "class_name", "answers")
        return {unit: Judged(name, given) for unit, name, given in rows}
    given: defaultdict[int, Json] = defaultdict(dict)
    for pk, question, answer in run.answers.values_list("trace", "question", "answer").iterator():
        given[pk][question] = answer
    verdicts = run.verdicts.filter(state=Verdict.State.ANSWERED).order_by("-trace").values_list("trace", "label")
    # Of a run's revisions the first is kept, so that an answer cannot change under a sample that was drawn by it.
    said = {population.original(pk): Judged(name, given[pk]) for pk, name in verdicts}
    return {unit: said[population.original(unit)] for unit in population.strata if population.original(unit) in said}


def reasons(population: Population, run: JudgeRun, unit: int, questions: set[str]) -> list[str]:
    """Why the judge answered these questions so."""
    if run.study_id:
        return [_study_labels(run).filter(item__trace=unit).values_list("note", flat=True).last() or ""]
    original = population.original(unit)
    verdict = run.verdicts.filter(Q(trace=original) | Q(trace__amends=original), state=Verdict.State.ANSWERED)
    trace, note = verdict.values_list("trace", "note").earliest("trace")
    found = run.answers.filter(trace=trace, question__in=questions).order_by("pk").values_list("reason", "quote")
    return list(dict.fromkeys(f"{reason} “{quote}”" if quote else reason for reason, quote in found)) or [note]


def tuned_items(study: Study, run: JudgeRun) -> tuple[list[int], bool]:
    """The items on which an earlier wording's mistakes were read, and whether any was read in this study."""
    codebook = run.codebook or study.codebook
    this_wording = Q(codebook=codebook) | Q(study__codebook=codebook)
    first_asked = JudgeRun.objects.filter(this_wording).earliest("created").created
    any_wording = Q(run__codebook__name=codebook.name) | Q(run__study__codebook__name=codebook.name)
    read_before = ReadDisagreement.objects.filter(any_wording, run__project=study.project_id, created__lt=first_asked)
    items = study.items.filter(practice=False, family__in=read_before.values("item__family")).order_by("pk")
    return list(items.values_list("pk", flat=True)), read_before.filter(item__study=study).exists()


def _drawn_from(study: Study, run: JudgeRun) -> bool:
    return study.design["stratify_by"] == source_of(run) and study.design["filter"] in ("", run.filter)


def _study_labels(run: JudgeRun) -> QuerySet[OutsideLabel]:
    return OutsideLabel.objects.filter(item__study=run.study_id, origin="model", rater=run.model).order_by("pk")


def _check_questions(study: Study, run: JudgeRun) -> None:
    if run.study_id == study.pk:
        return
    if run.study_id:
        raise Refused("That run labelled another study's items, so these labels were not sampled from its traces.")
    if not run.codebook or run.codebook.name != study.codebook.name:
        raise Refused(f"That run did not answer the questions of {study.codebook.name}, which these people answered.")


def _check_traces(population: Population, run: JudgeRun) -> None:
    """A replay or revision counts as its trace. What arrived after the study's start is no part of either."""
    families = dict(population.traces.values_list("pk", "family"))
    drawable = {families[unit] for unit in population.strata}
    earlier = population.traces.filter(created__lte=population.study.created).values("family")
    asked = set(run.verdicts.filter(trace__family__in=earlier).values_list("trace__family", flat=True))
    # No study draws the codebook's own examples.
    asked -= set(example_families(population.study.project_id, population.study.codebook.parsed))
    problem = "These labels were not sampled from that run's traces"
    if asked - drawable:
        raise Refused(f"{problem}: it judged some that this study had no chance of drawing. {CHECK_IT}")
    if drawable - asked:
        raise Refused(f"{problem}: the study was drawn from some that it did not judge. {CHECK_IT}")
