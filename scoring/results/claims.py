"""What a rate can be of: a class, or one answer to a question. And what a rater's label says of each."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from ingest.trace import Json
from scoring.codebooks import UNRESOLVED, Codebook, Kind, Predicate, in_words
from scoring.codebooks.predicates import Value

# Whether each claim holds, by its name. A claim that the rater could not decide is left out.
Reading = dict[str, bool]


class Claim(NamedTuple):
    name: str
    question: Predicate | None = None
    answer: Value | None = None

    @property
    def title(self) -> str:
        if not self.question:
            return self.name
        return f"{self.question.question} {self.answer_in_words}"

    @property
    def answer_in_words(self) -> str:
        return in_words(self.answer)

    @property
    def mirrors_another(self) -> bool:
        """The rate of "no" is what the rate of "yes" leaves, so a table needs only one of them."""
        return self.question is not None and self.question.kind is Kind.YES_NO and self.answer is False


def claims(codebook: Codebook) -> list[Claim]:
    classes = [Claim(name) for name in codebook.classes if name != UNRESOLVED]
    answers = [answer_claim(question, option) for question in codebook.predicates for option in question.options]
    return classes + answers


def answer_claim(question: Predicate, answer: Value) -> Claim:
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return Claim(f"{question.id}={text}", question, answer)


def read(asked: Sequence[Claim], class_name: str | None, answers: Json) -> Reading:
    reading = {}
    for claim in asked:
        if not claim.question:
            if class_name and class_name != UNRESOLVED:
                reading[claim.name] = class_name == claim.name
            continue
        given = answers.get(claim.question.id)
        if isinstance(given, list):
            reading[claim.name] = claim.answer in given
        elif given is not None:
            reading[claim.name] = claim.answer == given
    return reading
