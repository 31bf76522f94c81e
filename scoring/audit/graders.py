"""Lint a grader that is Python code. Only the command line and Python do this: the server never runs uploaded code."""

import inspect
import json
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from types import CodeType
from typing import Any

from ingest.hashing import ordered_digest
from ingest.trace import Json, Trace
from scoring.audit.factors import Factors, label_of
from scoring.audit.relabelling import Relabelling, name_of
from scoring.audit.swapping import Swapping, warnings
from scoring.audit.violations import Violation
from scoring.codebooks.leaks import FORBIDDEN

RAISED = "an error"
Grader = Callable[[Json], Any]


@dataclass
class GraderLint:
    relabellings: int = 0
    every_value_tried: bool = True
    violations: list[Violation] = field(default_factory=list)
    # Keys that its code names. It may only log them, so this alone is no violation.
    mentions: list[str] = field(default_factory=list)
    # Traces that it raised on, or graded differently twice running. Relabelling those would prove nothing.
    untested: list[str] = field(default_factory=list)
    # How often a run was given the inputs of a matched run with another treatment.
    swaps: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return bool(self.relabellings) and not self.violations and not self.untested


def lint_grader(
    grader: Grader, traces: Iterable[Trace], factors: Factors | None = None, exposure: Collection[str] = ()
) -> GraderLint:
    """`grader` takes a native trace as a dict, and returns its class. The traces are read twice.

    `exposure` names the classes that may differ by what a run was shown, such as CLEAN and RESISTED.
    """
    source = list(traces) if iter(traces) is traces else traces
    relabelling = Relabelling(factors or {})
    swapping = Swapping(factors or {}, exposure)
    classes: Counter[str] = Counter()
    lint = GraderLint()
    seen = set()
    grade = partial(_grade, grader)
    for trace in source:
        relabelling.observe(trace.record)
    for row, trace in enumerate(source):
        content = ordered_digest(trace.record | {"id": None})
        if content in seen:
            continue
        seen.add(content)
        first = grade(trace.record)
        if first.startswith(f"{RAISED} ("):
            lint.untested.append(f"{name_of(trace, row)}: the grader raised {first}")
            continue
        second = grade(trace.record)
        if second != first:
            lint.untested.append(f"{name_of(trace, row)}: the grader gave {first}, and then {second}")
        else:
            relabelling.test(trace.record, grade, name_of(trace, row), [row])
            swapping.observe_inputs(trace, name_of(trace, row), row)
            swapping.observe_behaviour(trace)
            classes[first] += 1
    swapping.swap_inputs(grade)
    lint.swaps = swapping.swaps
    lint.warnings = warnings(classes, classes.total(), swapping.ignores_calls(grade))
    suspects = {*FORBIDDEN, *(path.split(".")[-1] for path in (factors or {}).values())}
    lint.mentions = sorted(suspects & {text.split(".")[0] for text in _strings(grader, set())})
    lint.relabellings = relabelling.tried
    lint.violations = relabelling.violations + swapping.violations
    lint.every_value_tried = relabelling.complete and swapping.complete
    return lint


def _grade(grader: Grader, record: Json) -> str:
    try:
        # A copy, since a grader may change what it is given.
        result = grader(pickle.loads(pickle.dumps(record)))
    except Exception as error:
        return f"{RAISED} ({type(error).__name__}: {error})"
    return label_of(json.loads(json.dumps(result, default=repr)))


def _strings(function: Any, seen: set[CodeType]) -> Iterator[str]:
    """The text constants of a function, and of the functions of its module that it names."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    pending = [function.__code__] if inspect.isfunction(function) else []
    while pending:
        code = pending.pop()
        if code in seen:
            continue
        seen.add(code)
        pending += [each for each in code.co_consts if isinstance(each, CodeType)]
        yield from (each for each in code.co_consts if isinstance(each, str))
        for named in map(function.__globals__.get, code.co_names):
            if inspect.isfunction(named) and named.__module__ == function.__module__:
                yield from _strings(named, seen)
