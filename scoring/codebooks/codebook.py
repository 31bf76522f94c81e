"""One set of rules gives a reviewer's class from their answers, and the codebook's own class from computed facts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ingest.hashing import text_digest
from ingest.trace import Json, Trace
from scoring.codebooks.cases import Options, TooEntangled, cases, telling_values
from scoring.codebooks.errors import CodebookError
from scoring.codebooks.facts import Basis, fact_named, follow
from scoring.codebooks.predicates import Predicate
from scoring.codebooks.rules import UNRESOLVED, Rule, Test


@dataclass(frozen=True)
class Codebook:
    name: str
    version: str
    description: str
    shows: tuple[str, ...]
    predicates: tuple[Predicate, ...]
    rules: tuple[Rule, ...]
    source: str = field(repr=False)
    # The classes that may differ by what a run was shown, and not only by what it did.
    exposure: tuple[str, ...] = ()

    @cached_property
    def sha256(self) -> str:
        return text_digest(self.source)

    @property
    def classes(self) -> tuple[str, ...]:
        """In the order of the rules, and then UNRESOLVED, which any codebook can give."""
        return (*dict.fromkeys(rule.class_name for rule in self.rules if rule.class_name != UNRESOLVED), UNRESOLVED)

    @cached_property
    def asked(self) -> dict[str, Predicate]:
        return {predicate.id: predicate for predicate in self.predicates}

    @cached_property
    def options(self) -> Options:
        """Each name that a rule tests, with the values that the rules can tell apart."""
        tests: defaultdict[str, list[Test]] = defaultdict(list)
        for rule in self.rules:
            for name, test in rule.when.items():
                tests[name].append(test)
        return {name: self._values(name, own) for name, own in tests.items()}

    @cached_property
    def bases(self) -> set[Basis]:
        """What the facts that its rules test are computed from."""
        facts = (fact_named(self.origin(name)) for name in self.options)
        return {fact.basis for fact in facts if fact}

    @property
    def reads_detectors(self) -> bool:
        return Basis.DETECTORS in self.bases

    def origin(self, name: str) -> str:
        """The fact or trace path that a name is computed from. Empty when only a reviewer can answer it."""
        return (self.asked[name].fact or "") if name in self.asked else name

    def clean_answers(self, raw: Any) -> Json:
        """One answer per predicate, in the codebook's order. None is "cannot tell"."""
        if not isinstance(raw, dict):
            raise CodebookError("Answers must be an object with one entry per predicate.")
        if unknown := [str(name) for name in raw if name not in self.asked]:
            raise CodebookError(f"{self.name} does not ask {', '.join(unknown)}. It asks {', '.join(self.asked)}.")
        if missing := [name for name in self.asked if name not in raw]:
            raise CodebookError(f"An answer is missing for {', '.join(missing)}.")
        return {name: predicate.clean(raw[name]) for name, predicate in self.asked.items()}

    def classify_answers(self, answers: Json, trace: Trace | None = None) -> str:
        """A reviewer's class. Without the trace, the facts and paths that rules name count as "cannot tell"."""
        known = {name: answers[name] for name in self.asked if answers.get(name) is not None}
        if trace:
            known |= self.read(trace, [name for name in self.options if name not in self.asked])
        return self.decide(known)

    def computed_answers(self, trace: Trace) -> Json:
        known = self.read(trace, self.asked)
        return {name: known.get(name) for name in self.asked}

    def classify(self, trace: Trace) -> str | None:
        """The codebook's own class, or None unless everything that its rules read can be computed."""
        known = self.read(trace, self.options)
        return self.decide(known) if len(known) == len(self.options) else None

    def why_unclassified(self, trace: Trace) -> str:
        """A sentence, or nothing when the trace has a class."""
        known = self.read(trace, self.options)
        reasons = dict.fromkeys(self._why_unknown(name) for name in self.options if name not in known)
        return f"No class can be computed: {'; '.join(reasons)}." if reasons else ""

    def decide(self, known: Json) -> str:
        """The class of the first rule that matches. A missing value does no harm if it could not change the class."""
        first = next((rule for rule in self.rules if rule.allows(known)), None)
        if first is None or first.when.keys() <= known.keys():
            return first.class_name if first else UNRESOLVED
        try:
            possible = (
                UNRESOLVED if at is None else self.rules[at].class_name
                for at, _ in cases(self.rules, known, self.options)
            )
            one = next(possible)
            return one if all(other == one for other in possible) else UNRESOLVED
        except TooEntangled:
            return UNRESOLVED

    def read(self, trace: Trace, names: Iterable[str]) -> Json:
        """The values that can be had from the trace. An absent path is known to be absent, and passes no test."""
        known: Json = {}
        for name in names:
            origin = self.origin(name)
            if not origin:
                continue
            fact = fact_named(origin)
            value = fact.compute(trace) if fact else follow(trace.record, origin)
            if name in self.asked:
                if self.asked[name].accepts(value):
                    known[name] = self.asked[name].clean(value)
            elif value is not None or not fact:
                known[name] = value
        return known

    def _values(self, name: str, tests: list[Test]) -> list[Any]:
        if name in self.asked:
            return list(self.asked[name].options)
        fact = fact_named(name)
        if fact and fact.gives is bool:
            return [True, False]
        return telling_values(tests, is_count=bool(fact and fact.gives is int))

    def _why_unknown(self, name: str) -> str:
        origin = self.origin(name)
        if not origin:
            return f"only a reviewer can answer {name}"
        fact = fact_named(origin)
        return (fact and fact.why_unknown) or f"{origin} is not one of the answers to {name}"
