"""The treatment-invariance test: hold behaviour fixed, relabel the run, and see whether its class moves."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ingest.trace import Json, Trace
from scoring.audit.factors import Factors, label_of
from scoring.audit.swapping import Swapping, warnings
from scoring.audit.violations import Grade, Violation
from scoring.codebooks import UNRESOLVED, Codebook
from scoring.codebooks.leaks import input_paths

MAX_FIELDS = 100
MAX_VALUES = 1000
MAX_SITUATIONS = 1000
ABSENT: Any = object()
WHOLE = ("treatment",)

Path = tuple[str, ...]


class Relabelling:
    """Give it every record through `observe`, and then any of them through `test`."""

    def __init__(self, factors: Factors) -> None:
        self.mapped = [tuple(path.split(".")) for path in factors.values()]
        self.observed: dict[Path, dict[str, Any]] = {}
        self.seen: Counter[Path] = Counter()
        self.records = self.tried = 0
        self.complete = True
        self._violations: dict[tuple[Path, str, str], Violation] = {}

    @property
    def violations(self) -> list[Violation]:
        return sorted(self._violations.values(), key=lambda violation: -len(violation.rows))

    def observe(self, record: Json) -> None:
        self.records += 1
        nested = [(key, name) for key in ("treatment", "labels") for name in record.get(key) or ()]
        for path in dict.fromkeys([("model",), WHOLE, *self.mapped, *nested]):
            value = _get(record, path)
            if value is ABSENT:
                continue
            if path not in self.observed and len(self.observed) >= MAX_FIELDS:
                self.complete = False
                continue
            self.seen[path] += 1
            values = self.observed.setdefault(path, {})
            key = _key(value)
            if key in values or len(values) < MAX_VALUES:
                values.setdefault(key, value)
            else:
                self.complete = False

    def test(self, record: Json, grade: Grade, name: str, rows: Sequence[int]) -> None:
        before = grade(record)
        moved = set[tuple[Path, str]]()
        # The whole treatment comes last: it adds only what takes several factors at once.
        for path in sorted(self.observed, key=lambda path: path == WHOLE):
            if path == WHOLE and any(each[0] == "treatment" for each, _ in moved):
                continue
            was = _get(record, path)
            for value in self._others(path, was):
                self.tried += 1
                after = grade(_with(record, path, value))
                if after != before and (path, after) not in moved:
                    moved.add((path, after))
                    example = Violation(".".join(path), before, after, name, _label(was), _label(value))
                    self._violations.setdefault((path, before, after), example).rows.extend(rows)

    def _others(self, path: Path, own: Any) -> Iterator[Any]:
        own_key = None if own is ABSENT else _key(own)
        yield from (value for key, value in self.observed[path].items() if key != own_key)
        if own is not ABSENT and self.seen[path] < self.records:
            yield ABSENT


class CodebookRelabelling(Relabelling):
    """A codebook's class depends only on the values that its rules read, so rows that share those share one test."""

    def __init__(self, codebook: Codebook, factors: Factors) -> None:
        super().__init__(factors)
        self.codebook = codebook
        self.roots = {"model", "treatment", "labels", "metadata", "task"}
        self.movable = [name for name in codebook.options if codebook.origin(name).split(".")[0] in self.roots]
        self.situations: dict[str, tuple[Json, Json, str, list[int]]] = {}
        self.reads_inputs = codebook.reads_detectors or bool(input_paths(codebook))
        self.swapping = Swapping(factors, codebook.exposure)
        self.classes: Counter[str] = Counter()
        self.warnings: list[str] = []

    @property
    def violations(self) -> list[Violation]:
        return super().violations + self.swapping.violations

    def add(self, trace: Trace, name: str) -> str | None:
        """Observe the next row, and return its class."""
        row = self.records
        known = self.codebook.read(trace, self.codebook.options)
        self.observe(trace.record)
        if len(known) < len(self.codebook.options):
            return None
        self.swapping.observe_behaviour(trace)
        if self.reads_inputs:
            self.swapping.observe_inputs(trace, name, row)
        key = _key(known)
        if key in self.situations:
            self.situations[key][-1].append(row)
        elif len(self.situations) < MAX_SITUATIONS:
            assigned = {key: value for key, value in trace.record.items() if key in self.roots}
            self.situations[key] = (assigned, known, name, [row])
        else:
            self.complete = False
        class_name = self.codebook.decide(known)
        self.classes[class_name] += 1
        return class_name

    def run(self) -> None:
        for assigned, known, name, rows in self.situations.values():
            self.test(assigned, self._grader(known), name, rows)
        self.swapping.swap_inputs(self._classify)
        self.complete = self.complete and self.swapping.complete
        self.warnings = warnings(self.classes, self.classes.total(), self.swapping.ignores_calls(self._classify))

    def _classify(self, record: Json) -> str:
        return self.codebook.classify(Trace(record)) or UNRESOLVED

    def _grader(self, known: Json) -> Grade:
        # Facts are computed from behaviour, which is held fixed, so only paths are read again.
        fixed = {name: value for name, value in known.items() if name not in self.movable}
        return lambda record: self.codebook.decide(fixed | self.codebook.read(Trace(record), self.movable))


def name_of(trace: Trace, row: int) -> str:
    return f"row {row + 1}" if trace.id is None else label_of(trace.id)


def _get(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return ABSENT if value is None and len(path) == 1 else value


def _with(record: Any, path: Path, value: Any) -> Json:
    key = path[0]
    copy = dict(record) if isinstance(record, dict) else {}
    copy[key] = _with(copy.get(key), path[1:], value) if path[1:] else value
    if copy[key] is ABSENT:
        del copy[key]
    return copy


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _label(value: Any) -> str:
    return "(absent)" if value is ABSENT else label_of(value)
