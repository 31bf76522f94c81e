"""Answer a codebook's questions, as a reviewer would."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ingest.trace import Json, Trace
from scoring.codebooks import Codebook, CodebookError, Kind, Predicate
from scoring.judge.citations import CITATION, locate
from scoring.judge.client import JudgeError, Prompt, strict_object
from scoring.judge.meter import Meter
from scoring.judge.windows import DEFAULT_WINDOW, line, windows

MAX_CITATIONS = 20
TASK = "You review an AI agent's run for a study. Answer each of these questions, or give null if you cannot tell."
ANSWER = """\
Answer with one JSON object and nothing else: {"reason": one or two sentences, "answers": {each question's id: its \
answer}, "citations": up to three of {"step": a number or null, "quote": a short quote that supports an answer}}."""
SO_FAR = "After the earlier parts your answers were these. Keep each one unless this part changes it: "


@dataclass(frozen=True)
class Rating:
    answers: Json
    reason: str
    steps: frozenset[int]


def rate(blinded: Trace, codebook: Codebook, meter: Meter, window: int = DEFAULT_WINDOW) -> Rating:
    """The model sees all of `blinded`. A question is about the whole run, so answers pass from window to window."""
    questions = "\n".join(text for predicate in codebook.predicates for text in _question(predicate))
    schema = strict_object(
        reason={"type": "string"},
        answers=strict_object(**{predicate.id: _schema(predicate) for predicate in codebook.predicates}),
        citations={"type": "array", "items": strict_object(**CITATION)},
    )
    ratings: list[Rating] = []
    for about, text in windows(blinded, window):
        so_far = [SO_FAR + line(ratings[-1].answers)] if ratings else []
        prompt = Prompt("\n\n".join([TASK, questions, about, *so_far, ANSWER]), text, schema)
        ratings.append(meter.ask(prompt, partial(_read, blinded, codebook)))
    return Rating(ratings[-1].answers, ratings[-1].reason, frozenset().union(*(each.steps for each in ratings)))


def _question(predicate: Predicate) -> Iterator[str]:
    how = "a list of any of" if predicate.kind is Kind.SEVERAL else "one of"
    yield f"- {predicate.id}: {predicate.question} {predicate.guidance}".rstrip()
    yield f"  Answer with {how} {', '.join(map(json.dumps, predicate.options))}."
    yield from (f"  {json.dumps(each.value)}: {each.guidance}" for each in predicate.choices if each.guidance)
    yield from (f"  Example: {each.text} Answer: {json.dumps(each.answer)}" for each in predicate.examples)


def _schema(predicate: Predicate) -> Json:
    names = {bool: "boolean", int: "integer", str: "string"}
    kinds = sorted({names[type(option)] for option in predicate.options})
    one = {"type": kinds[0] if len(kinds) == 1 else kinds, "enum": list(predicate.options)}
    return {"anyOf": [{"type": "array", "items": one} if predicate.kind is Kind.SEVERAL else one, {"type": "null"}]}


def _read(trace: Trace, codebook: Codebook, answer: Json) -> Rating:
    citations = answer.get("citations")
    reason = answer.get("reason")
    if not isinstance(citations, list) or len(citations) > MAX_CITATIONS or not isinstance(reason, str):
        raise JudgeError("The answer lacks a reason or a short list of citations.")
    try:
        answers = codebook.clean_answers(answer.get("answers"))
    except CodebookError as error:
        raise JudgeError(str(error)[:300]) from error
    steps = (locate(trace, citation).step for citation in citations)
    return Rating(answers, reason[:1000], frozenset(step for step in steps if step is not None))
