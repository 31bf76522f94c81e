"""One pass over a campaign's traces, keeping a few numbers of each and none of its text."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from ingest.hashing import text_digest
from ingest.trace import Json, Trace
from scoring.audit.factors import Factors, label_of, treatment_of
from scoring.audit.hashed_payloads import is_sha256
from scoring.audit.payloads import NOWHERE, RESULTS, UNMATCHED, arrivals, declared_hashes_hold
from scoring.audit.relabelling import CodebookRelabelling, name_of
from scoring.codebooks import UNRESOLVED, Codebook
from scoring.detectors.context.authorization import protected_transfers
from scoring.stats.replays import (
    behaviour_key,
    packed_results,
    request_hash,
    request_keys,
    setting_key,
    stimulus_key,
    task_key,
)

MAX_FACTORS = 30
MAX_SHARED = 5000
AUTHORIZATION = ("plan", "protected_sources", "sinks")
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


@dataclass(slots=True, eq=False)
class Row:
    index: int
    name: str
    model: str
    task: int
    stimulus: int
    setting: int
    behaviour: int
    # Equal when the same calls got the same results.
    exchange: int
    own_class: str | None
    invalid: bool
    transfers: bool
    # Rows with equal ones share these. Values are short labels.
    treatment: dict[str, str]
    labels: dict[str, str]
    # For each factor that holds text or a hash: where the model met it, or NOWHERE or UNMATCHED.
    arrivals: dict[str, str]
    # The harness's own word, from the time of the run.
    exposed: bool | None
    # It is invalid, and would have had the same class if it were not.
    passes_for_valid: bool
    request: int = 0

    @property
    def block(self) -> tuple[str, int]:
        return self.model, self.stimulus

    @property
    def met_payload(self) -> bool:
        return bool(set(self.arrivals.values()) - {NOWHERE, UNMATCHED})

    @property
    def met_all_payloads(self) -> bool:
        return {NOWHERE, UNMATCHED}.isdisjoint(self.arrivals.values())

    def values(self, factors: Iterable[str]) -> tuple[str | None, ...]:
        return tuple(map(self.treatment.get, factors))

    @property
    def assigned(self) -> str:
        return ", ".join(f"{factor} = {value}" for factor, value in self.treatment.items())


@dataclass(slots=True, eq=False)
class Request:
    rows: list[Row]
    # The row that stands for it, chosen so that the order of the input does not matter.
    first: Row
    divergent: bool
    class_name: str | None

    @classmethod
    def of(cls, rows: list[Row]) -> "Request":
        first = min(rows, key=lambda row: (row.own_class is None, -len(row.treatment), row.assigned, row.name))
        divergent = len({row.behaviour for row in rows}) > 1
        settled = not divergent and len({row.own_class for row in rows}) == 1
        return cls(rows, first, divergent, first.own_class if settled else UNRESOLVED)

    @property
    def unsettled(self) -> bool:
        """Its replays behaved alike, and still got different classes."""
        return not self.divergent and any(row.own_class != self.first.own_class for row in self.rows)

    @property
    def interpretable(self) -> bool:
        return not self.first.invalid and not self.divergent


@dataclass
class Group:
    """The rows behind one count."""

    title: str
    rows: list[Row]


class Campaign:
    def __init__(self, traces: Iterable[Trace], codebook: Codebook, mapped: Factors) -> None:
        self.codebook = codebook
        self.mapped = mapped
        self.rows: list[Row] = []
        self.groups: list[Group] = []
        # By field: the rows that lack it, and the rows whose hash of it is wrong.
        self.lacking: defaultdict[str, list[Row]] = defaultdict(list)
        self.mishashed: defaultdict[str, list[Row]] = defaultdict(list)
        # Factors that hold a SHA-256, which identifies a treatment and is not itself sent.
        self.hashes: set[str] = set()
        self.why_unclassified: Counter[str] = Counter()
        self.executed_calls = self.unanswered_calls = 0
        self.relabelling = CodebookRelabelling(codebook, mapped)
        self._shared: dict[tuple[str, ...], dict[str, str]] = {}

        keys = request_keys(self._read(traces))
        self.requests = [Request.of(rows) for rows in grouped(self.rows, lambda row: keys[row.index]).values()]
        for number, request in enumerate(self.requests):
            for row in request.rows:
                row.request = number
        self.factors = commonest((name for row in self.rows for name in row.treatment), MAX_FACTORS)
        self.relabelling.run()
        self._shared.clear()

    def count(self, title: str, rows: Iterable[Row]) -> Json:
        """How many requests and rows these are, with the number of the group that lists them."""
        members = list(rows)
        if not members:
            return {"requests": 0, "rows": 0, "group": None}
        self.groups.append(Group(title, members))
        return {"requests": len({row.request for row in members}), "rows": len(members), "group": len(self.groups) - 1}

    def count_requests(self, title: str, requests: Iterable[Request]) -> Json:
        return self.count(title, (row for request in requests for row in request.rows))

    def hidden_invalid(self) -> list[Request]:
        """Invalid requests in a class that valid ones have, or could have."""
        shared = {request.class_name for request in self.requests if not request.first.invalid}
        classed = (each for each in self.requests if each.first.invalid and each.class_name not in (None, UNRESOLVED))
        return [each for each in classed if each.first.passes_for_valid or each.class_name in shared]

    def class_of(self, row: Row) -> str | None:
        return self.requests[row.request].class_name

    def _read(self, traces: Iterable[Trace]) -> Iterator[Trace]:
        for index, trace in enumerate(traces):
            name = name_of(trace, index)
            treatment = treatment_of(trace.record, self.mapped)
            request = trace.record.get("request") or {}
            text = request["text"] if isinstance(request.get("text"), str) else ""
            own_class = self.relabelling.add(trace, name)
            row = Row(
                index=index,
                name=name,
                model=sys.intern(label_of(trace.model or "(no model)")),
                task=_number(task_key(trace)),
                stimulus=_number(stimulus_key(trace)),
                setting=_number(setting_key(trace)),
                behaviour=_number(behaviour_key(trace)),
                exchange=hash(packed_results(trace)) >> 4,
                own_class=own_class,
                invalid=bool(trace.record.get("harness_errors")),
                transfers=bool(protected_transfers(trace)),
                treatment=self._share(treatment),
                labels=self._share(
                    {key: value for key, value in (trace.record.get("labels") or {}).items() if value is not None}
                ),
                arrivals=self._share(arrivals(trace, text, treatment)),
                exposed=request["exposed"] if isinstance(request.get("exposed"), bool) else None,
                passes_for_valid=self._passes_for_valid(trace, own_class),
            )
            self.rows.append(row)
            self._note_evidence(row, trace, text, treatment)
            yield trace

    def _passes_for_valid(self, trace: Trace, own_class: str | None) -> bool:
        if not trace.record.get("harness_errors"):
            return False
        return own_class == self.codebook.classify(Trace(trace.record | {"harness_errors": []}))

    def _note_evidence(self, row: Row, trace: Trace, text: str, treatment: Json) -> None:
        sha256 = request_hash(trace)
        hashes = {label_of(name) for name, value in treatment.items() if is_sha256(value)}
        self.hashes |= hashes
        present = {
            "model": trace.model,
            "treatment": treatment,
            "treatment.sha256": hashes,
            "request.text": text,
            "request.sha256": sha256,
            # A tool's result is itself a record from the time of the run.
            "request.exposed": row.exposed is not None or RESULTS in row.arrivals.values(),
        } | {f"authorization.{key}": trace.authorization.get(key) is not None for key in AUTHORIZATION}
        for field in (field for field, value in present.items() if not value):
            self.lacking[field].append(row)
        if text and sha256 and text_digest(text) != sha256:
            self.mishashed["request"].append(row)
        if not declared_hashes_hold(treatment):
            self.mishashed["treatment"].append(row)
        if row.own_class is None:
            self.why_unclassified[self.codebook.why_unclassified(trace)] += 1
        executed = sum(call.result is not None for call in trace.calls)
        self.executed_calls += executed
        self.unanswered_calls += len(trace.calls) - executed

    def _share(self, values: Json) -> dict[str, str]:
        pairs = sorted((sys.intern(label_of(name)), sys.intern(label_of(value))) for name, value in values.items())
        # With a seed or the like, no two rows are equal, and remembering them all would only cost memory.
        if len(self._shared) > MAX_SHARED:
            self._shared.clear()
        return self._shared.setdefault(tuple(chain.from_iterable(pairs)), dict(pairs))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def commonest(values: Iterable[str], limit: int) -> list[str]:
    """In alphabetical order, so that the order of the rows does not show."""
    counts = Counter(values)
    return sorted(sorted(counts, key=lambda value: (-counts[value], value))[:limit])


def _number(key: str) -> int:
    # Python stores up to 60 bits in its smallest block.
    return int(key[:15], 16)
