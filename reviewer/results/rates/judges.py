"""A judge run as a source of rates."""

import json
import re
from typing import NamedTuple

from ingest.trace import Json
from reviewer.models import Study
from reviewer.models.judge import JudgeRun
from reviewer.models.results import OutsideLabel
from reviewer.results.rates.population import Population
from reviewer.web.errors import Refused
from scoring.results.claims import claims, read


class Judged(NamedTuple):
    class_name: str
    answers: Json
    reason: str


def source_of(run: JudgeRun) -> str:
    return f"judge:{run.pk}"


def title_of(run: JudgeRun) -> str:
    return f"The judge, {run.model} (run {run.pk})"


def runs_for(study: Study) -> list[JudgeRun]:
    return list(study.judge_runs.order_by("-pk")[:1])


def run_named(study: Study, source: str) -> JudgeRun:
    number = re.fullmatch(r"judge:([0-9]{1,18})", source)
    if not number:
        raise Refused("A source is judge:RUN, labels.KEY or codebook.")
    run = JudgeRun.objects.filter(project_id=study.project_id, pk=number[1]).first()
    if not run:
        raise Refused(f"This project has no judge run {number[1]}.")
    if run.study_id != study.pk:
        raise Refused("That run did not answer this study's questions about the traces that it was drawn from.")
    return run


def judged(population: Population, run: JudgeRun) -> dict[int, Judged]:
    """By unit."""
    labels = OutsideLabel.objects.filter(item__study=run.study_id, origin="model", rater=run.model).order_by("pk")
    rows = labels.values_list("item__trace", "class_name", "answers", "note")
    return {unit: Judged(*said) for unit, *said in rows}


def answers(population: Population, run: JudgeRun) -> dict[int, str]:
    asked = claims(population.study.codebook.parsed)
    said = judged(population, run)
    return {unit: json.dumps(read(asked, each.class_name, each.answers)) for unit, each in said.items()}


def tuned_items(study: Study, run: JudgeRun) -> tuple[list[int], bool]:
    return [], False
