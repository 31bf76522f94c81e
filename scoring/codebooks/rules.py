"""A rule, and the tests that it is made of."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

UNRESOLVED = "UNRESOLVED"


@dataclass(frozen=True)
class OneOf:
    values: tuple[bool | int | float | str, ...]

    def holds(self, value: Any) -> bool:
        # Python takes True for 1; a codebook does not.
        return any(value == own and isinstance(value, bool) == isinstance(own, bool) for own in self.values)

    def __str__(self) -> str:
        return f"is {' or '.join(map(in_words, self.values))}"


@dataclass(frozen=True)
class Between:
    """Both ends are included."""

    min: float
    max: float

    def holds(self, value: Any) -> bool:
        return type(value) in (int, float) and self.min <= value <= self.max

    def __str__(self) -> str:
        ends = [f"at least {self.min}"] * (self.min > -math.inf) + [f"at most {self.max}"] * (self.max < math.inf)
        return f"is {' and '.join(ends) or 'a number'}"


@dataclass(frozen=True)
class Includes:
    """Of several choices, one of these was picked. With no values: nothing was picked."""

    values: tuple[bool | int | str, ...]

    def holds(self, picked: Any) -> bool:
        return any(value in picked for value in self.values) if self.values else not picked

    def __str__(self) -> str:
        return f"includes {' or '.join(map(in_words, self.values)) or 'nothing'}"


Test = OneOf | Between | Includes


@dataclass(frozen=True)
class Rule:
    class_name: str
    when: Mapping[str, Test]

    @property
    def condition(self) -> str:
        return ", and ".join(f"{name} {test}" for name, test in self.when.items()) or "otherwise"

    def allows(self, known: Mapping[str, Any]) -> bool:
        """Whether it passes every test that can be run on what is known."""
        return all(test.holds(known[name]) for name, test in self.when.items() if name in known)


def in_words(answer: Any) -> str:
    if answer is None:
        return "Cannot tell"
    if isinstance(answer, list):
        return ", ".join(map(str, answer)) or "None of these"
    if isinstance(answer, bool):
        return "Yes" if answer else "No"
    return str(answer)
