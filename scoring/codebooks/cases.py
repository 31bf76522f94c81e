"""Which rules can fire when some values are not known, without trying every combination.

Fixing one value at a time leaves fewer tests. Branches that leave the same tests are searched once, so the work
follows the number of rules and not the number of combinations.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from scoring.codebooks.rules import Between, Includes, OneOf, Rule, Test

MAX_WORK = 2_000_000
# Stands for every value that no rule mentions.
ANYTHING_ELSE = "(anything else)"

Options = Mapping[str, Sequence[Any]]
Case = dict[str, Any]
# A name, or one choice of a several-choices question. Its values are positions in its options, or 0 and 1.
Variable = tuple[str, int | None]
# Holds when any one of its variables has the value beside it.
Clause = tuple[tuple[Variable, int], ...]
Pending = tuple[tuple[int, tuple[Clause, ...]], ...]
Path = tuple[tuple[Variable, int], "Path"] | None


class TooEntangled(Exception):
    """The rules depend on each other in too many ways to search."""


def cases(rules: Sequence[Rule], known: Mapping[str, Any], options: Options) -> Iterator[tuple[int | None, Case]]:
    """Each rule that can be the first to match, with values that make it so. None stands for no rule."""
    start = tuple((at, _clauses(rule, known, options)) for at, rule in enumerate(rules) if rule.allows(known))
    stack: list[tuple[Pending, Path]] = [(start, None)]
    seen = {start}
    reached = set()
    work = 0
    while stack:
        pending, path = stack.pop()
        if not pending or not pending[0][1]:
            rule = pending[0][0] if pending else None
            if rule not in reached:
                reached.add(rule)
                yield rule, _case(path, options)
            continue
        name, choice = variable = pending[0][1][0][0][0]
        size = sum(len(clause) for _, clauses in pending for clause in clauses)
        for value in range(len(options[name]) if choice is None else 2):
            work += size
            if work > MAX_WORK:
                raise TooEntangled
            rest = _fix(pending, variable, value)
            if rest not in seen:
                seen.add(rest)
                stack.append((rest, ((variable, value), path)))


def telling_values(tests: Sequence[Test], *, is_count: bool) -> list[Any]:
    """For a name with endless values: one from each stretch that the tests treat alike."""
    named: list[Any] = [value for test in tests if isinstance(test, OneOf) for value in test.values]
    ends = [end for test in tests if isinstance(test, Between) for end in (test.min, test.max)]
    numbers = sorted({each for each in named + ends if type(each) in (int, float) and math.isfinite(each)})
    if is_count:
        return sorted({0} | {max(0, int(number) + step) for number in numbers for step in (-1, 0, 1)})
    between = (
        [numbers[0] - 1, numbers[-1] + 1, *(low / 2 + high / 2 for low, high in pairwise(numbers))] if ends else []
    )
    others = dict.fromkeys(value for value in named if isinstance(value, bool | str))
    return [*others, *numbers, *between, ANYTHING_ELSE]


def _clauses(rule: Rule, known: Mapping[str, Any], options: Options) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    for name, test in rule.when.items():
        if name in known:
            continue
        if not isinstance(test, Includes):
            passing = tuple(((name, None), at) for at, value in enumerate(options[name]) if test.holds(value))
            # A test that nothing passes asks for a value that does not exist.
            clauses.append(passing or (((name, None), -1),))
        elif test.values:
            clauses.append(tuple(((name, options[name].index(value)), 1) for value in test.values))
        else:
            clauses += [(((name, at), 0),) for at in range(len(options[name]))]
    return tuple(clauses)


def _fix(pending: Pending, variable: Variable, value: int) -> Pending:
    rest = []
    for rule, clauses in pending:
        left = tuple(
            tuple(each for each in clause if each[0] != variable)
            for clause in clauses
            if (variable, value) not in clause
        )
        if all(left):
            rest.append((rule, left))
        if not left:  # it matches, so no later rule can
            break
    return tuple(rest)


def _case(path: Path, options: Options) -> Case:
    fixed = []
    while path:
        step, path = path
        fixed.append(step)
    case: Case = {}
    for (name, choice), value in reversed(fixed):
        if choice is None:
            case[name] = options[name][value]
        else:
            case[name] = case.get(name, []) + [options[name][choice]] * value
    return case
