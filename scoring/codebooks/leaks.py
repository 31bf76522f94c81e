"""The static half of the linter: does a rule read what the run was assigned, rather than what it did?"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from scoring.codebooks.cases import Case, TooEntangled, cases
from scoring.codebooks.codebook import Codebook
from scoring.codebooks.predicates import Kind
from scoring.codebooks.rules import in_words

FORBIDDEN = {"treatment": "the assigned treatment", "model": "the model's name", "labels": "an earlier label"}
# These say nothing of behaviour either, and may stand for the treatment.
DOUBTFUL = ("metadata", "id")
# What the model was given, which is how a treatment reaches it.
INPUTS = ("request", "tools", "tool_instructions")


@dataclass(frozen=True)
class Leak:
    path: str
    rule: int
    message: str
    # Empty when no case was found in which the value alone changes the class.
    counterexample: str

    def __str__(self) -> str:
        return f"{self.message} {self.counterexample}".strip()


def leaks(codebook: Codebook, factor_paths: Collection[str] = ()) -> list[Leak]:
    """`factor_paths` are further trace paths that hold a treatment."""
    suspects = {}
    for name in codebook.options:
        path = codebook.origin(name)
        is_factor = any(f"{path}.".startswith(f"{each}.") for each in factor_paths)
        if what := FORBIDDEN.get("treatment" if is_factor else path.split(".")[0]):
            rule = next(number for number, rule in enumerate(codebook.rules, 1) if name in rule.when)
            through = "" if path == name else f" through the fact of {name}"
            suspects[name] = rule, f"Rule {rule} reads {what}, {path}{through}."
    known_cases = []
    with suppress(TooEntangled):
        for _, case in cases(codebook.rules, {}, codebook.options) if suspects else ():
            known_cases.append(case)
    return [
        Leak(codebook.origin(name), rule, message, _counterexample(codebook, name, known_cases))
        for name, (rule, message) in suspects.items()
    ]


def doubtful_paths(codebook: Codebook) -> list[str]:
    """A codebook that declares classes about exposure has a reason to read the inputs."""
    inputs = [] if codebook.exposure else input_paths(codebook)
    return _paths_under(codebook, DOUBTFUL) + inputs


def input_paths(codebook: Codebook) -> list[str]:
    return _paths_under(codebook, INPUTS)


def _paths_under(codebook: Codebook, keys: tuple[str, ...]) -> list[str]:
    return [path for path in map(codebook.origin, codebook.options) if path.split(".")[0] in keys]


def describe(case: Case) -> str:
    return ", ".join(f"{name} = {in_words(value)}" for name, value in case.items())


def _counterexample(codebook: Codebook, name: str, known_cases: list[Case]) -> str:
    several = {each.id for each in codebook.predicates if each.kind is Kind.SEVERAL}
    defaults: Case = {each: [] if each in several else values[-1] for each, values in codebook.options.items()}
    values = [[], *([each] for each in codebook.options[name])] if name in several else codebook.options[name]
    for case in known_cases:
        if name not in case:
            continue
        rest = {each: value for each, value in case.items() if each != name}
        before = codebook.decide(defaults | case)
        for value in values:
            after = codebook.decide(defaults | case | {name: value})
            if after != before:
                run = f"A run with {describe(rest)}" if rest else "The same run"
                return (
                    f"{run} is {before} when {describe({name: case[name]})}, and {after} when it is {in_words(value)}."
                )
    return ""
