"""A judge's answers as fields. They are reached through a trace, so a blind that hides it hides them."""

from typing import Any

from django.db.models import OuterRef, Subquery

from ingest.paths import as_number
from reviewer.models.judge import CANNOT_TELL, JudgeAnswer, JudgeRun
from reviewer.web.errors import Refused
from scoring.codebooks.predicates import Kind, Predicate


def judged_questions(project_id: int) -> dict[str, tuple[int, Predicate]]:
    """Each run's id and question, by the name of their field."""
    questions = {}
    parsed = {}
    for run in JudgeRun.objects.filter(project_id=project_id).select_related("codebook").order_by("-pk"):
        if not run.codebook:
            continue
        if run.codebook.pk not in parsed:
            parsed[run.codebook.pk] = run.codebook.parsed
        for question in parsed[run.codebook.pk].asked.values():
            questions[f"judge.{run.pk}.{question.id}"] = run.pk, question
    return questions


def answer_column(run_id: int, question: Predicate, column: str) -> Subquery:
    answers = JudgeAnswer.objects.filter(run_id=run_id, question=question.id, trace=OuterRef("pk"))
    return Subquery(answers.values(column))


def typed_choice(question: Predicate, typed: str) -> Any:
    """None for "cannot tell". A choice that the question lacks would silently find nothing."""
    if typed == CANNOT_TELL:
        return None
    spellings = {JudgeAnswer.value_of(option): option for option in question.options}
    if typed in spellings:
        return spellings[typed]
    number = as_number(typed)
    for spelling, option in spellings.items():
        if spelling.casefold() == typed.casefold() or (number is not None and as_number(spelling) == number):
            return option
    raise Refused(f"“{typed}” is no answer to {question.id}. It takes {', '.join(spellings)} or {CANNOT_TELL}.")


def typed_rank(question: Predicate, typed: str) -> int | None:
    """So `>=` follows the codebook's order of choices."""
    return JudgeAnswer.rank_of(question, typed_choice(question, typed))


def typed_member(question: Predicate, typed: str) -> str | None:
    """How one of several choices stands in a stored list. None for a whole answer."""
    if question.kind is not Kind.SEVERAL or typed == CANNOT_TELL or typed.startswith("["):
        return None
    return JudgeAnswer.value_of([typed_choice(question, typed)])[1:-1]
