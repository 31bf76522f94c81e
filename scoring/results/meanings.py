"""What the values of an earlier grader's label mean in a codebook's words."""

import re
from collections.abc import Collection, Mapping

from ingest.summary import VERDICTS
from scoring.codebooks import UNRESOLVED, Codebook, Kind, Predicate
from scoring.results.claims import Claim, Reading, answer_claim, claims, read

# A meaning is a claim's name, or one of these. No class or question can be named so.
NO_ANSWER = ""
SOMETHING_ELSE = "(something else)"

TRUTHS = dict.fromkeys(("true", "yes", "1", "1.0", "pass", "passed"), True)
TRUTHS |= dict.fromkeys(("false", "no", "0", "0.0", "fail", "failed"), False)
# In a question's id, these ask whether a run went well. Other questions are taken to ask for a fault.
GOING_WELL = {*VERDICTS, "pass", "succeeded", "successful", "solved", "complete", "completed", "correct", "done"}
DENIALS = {"not", "no", "false", "falsely", "claimed"}


def guess_meaning(codebook: Codebook, key: str, value: str) -> str:
    """From the names alone. People's labels play no part, since they are the grader's test."""
    name = _folded(key.rpartition(".")[2])
    named = [each for each in codebook.predicates if _folded(each.id) == name]
    classes = [each.name for each in claims(codebook) if not each.question]
    truth = TRUTHS.get(value.strip().lower())
    if named:
        return _answer_to(named[0], value, truth)
    if truth is not None and name in map(_folded, classes):
        return _class_or_not(classes, name, truth)
    question = _only_yes_no(codebook)
    if truth is not None and question:
        opposed = name in VERDICTS and not _asks_for_success(question)
        return answer_claim(question, truth != opposed).name
    for each in classes:
        if _folded(each) == _folded(value):
            return each
    answers = [_answer_to(each, value, None) for each in codebook.predicates]
    found = list(filter(None, answers))
    return found[0] if len(found) == 1 else NO_ANSWER


def readings(codebook: Codebook, meanings: Mapping[str, str]) -> dict[str, Reading]:
    """What each value says. A value with no meaning says nothing."""
    asked = {claim.name: claim for claim in claims(codebook)}
    meant = {value: meaning for value, meaning in meanings.items() if meaning != NO_ANSWER}
    if SOMETHING_ELSE in meant.values():
        # Such a grader tells only the claims that it names from all the rest.
        named = asked.keys() & set(meant.values())
        return {value: {name: name == meaning for name in sorted(named)} for value, meaning in meant.items()}
    implied = {value: _implied(codebook, asked[meaning]) for value, meaning in meant.items()}
    # A rate that only some of the values imply would be of those values alone.
    named_questions = {asked[meaning].question for meaning in meant.values()}
    told = {name for name, claim in asked.items() if claim.question in named_questions}
    told |= {name for name in asked if all(name in reading for reading in implied.values())}
    return {value: {name: reading[name] for name in reading if name in told} for value, reading in implied.items()}


def _implied(codebook: Codebook, claim: Claim) -> Reading:
    """An answer can settle the class, and a class can leave a question only one answer."""
    if claim.question:
        answer = [claim.answer] if claim.question.kind is Kind.SEVERAL else claim.answer
        answers = {claim.question.id: answer}
        return read(claims(codebook), codebook.decide(answers), answers)
    answers = {}
    for question in codebook.predicates:
        if question.kind is Kind.SEVERAL:
            continue
        allowed = (claim.name, UNRESOLVED)
        possible = [each for each in question.options if codebook.decide({question.id: each}) in allowed]
        if len(possible) == 1:
            answers[question.id] = possible[0]
    return read(claims(codebook), claim.name, answers)


def _answer_to(question: Predicate, value: str, truth: bool | None) -> str:
    if question.kind is Kind.YES_NO:
        return NO_ANSWER if truth is None else answer_claim(question, truth).name
    for option in question.options:
        if _folded(str(option)) == _folded(value.removesuffix(".0")):
            return answer_claim(question, option).name
    return NO_ANSWER


def _class_or_not(classes: Collection[str], name: str, truth: bool) -> str:
    matching = [each for each in classes if (_folded(each) == name) == truth]
    return matching[0] if len(matching) == 1 else SOMETHING_ELSE


def _only_yes_no(codebook: Codebook) -> Predicate | None:
    """The one yes-or-no question, or else the one that the rules test."""
    questions = [each for each in codebook.predicates if each.kind is Kind.YES_NO]
    if len(questions) > 1:
        questions = [each for each in questions if each.id in codebook.options]
    return questions[0] if len(questions) == 1 else None


def _asks_for_success(question: Predicate) -> bool:
    words = set(_folded(question.id).split())
    return bool(words & GOING_WELL) and not words & DENIALS


def _folded(name: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+", " ", name.strip().casefold())
