"""Two experiments on a grader: change what a run was shown and not what it did, and then the reverse."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from ingest.hashing import ordered_digest
from ingest.trace import Json, Trace
from scoring.audit.factors import Factors, treatment_of
from scoring.audit.payloads import letters, payloads_of
from scoring.audit.violations import Grade, Violation
from scoring.stats.replays import behaviour_key, numbered_results, setting_key, stimulus_key

MAX_KEPT = 400
PER_TREATMENT = 4
PER_BLOCK = 16
MAX_DONORS = 4
MAX_BEHAVIOURS = 20
INPUT_KEYS = ("tool_instructions", "tools", "request")
SYSTEM = ("system", "developer")
ACTING = ("assistant", "tool")
# New values, by the record's key or by a message's step.
Edit = dict[str | int, object]


@dataclass
class Kept:
    trace: Trace
    name: str
    row: int
    treatment: Json

    @cached_property
    def payloads(self) -> set[str]:
        return set().union(*payloads_of(self.trace, self.treatment).values())


class Swap(Violation):
    """`relabelled` names the run whose input was used."""

    def __str__(self) -> str:
        return (
            f"{self.trace} is {self.before}. "
            f"The same behaviour is {self.after} with the {self.field} of {self.relabelled}."
        )


class Swapping:
    """Keeps a sample of what `observe` is given. Runs are matched when they have one model and one stimulus."""

    def __init__(self, factors: Factors, exposure: Collection[str] = ()) -> None:
        self.factors = factors
        self.exposure = set(exposure)
        self.swaps = 0
        self.complete = True
        self.violations: list[Violation] = []
        # Changes between classes that are declared to describe exposure.
        self.declared: list[Violation] = []
        self._blocks: defaultdict[tuple[str, str], dict[str, list[Kept]]] = defaultdict(dict)
        self._seen: set[tuple[object, ...]] = set()
        self._behaviours: dict[str, Trace] = {}

    def observe_behaviour(self, trace: Trace) -> None:
        if len(self._behaviours) < MAX_BEHAVIOURS:
            self._behaviours.setdefault(behaviour_key(trace), trace)

    def observe_inputs(self, trace: Trace, name: str, row: int) -> None:
        treatment = treatment_of(trace.record, self.factors)
        block = (trace.model, stimulus_key(trace))
        arm = ordered_digest(treatment)
        key = (block, arm, setting_key(trace), behaviour_key(trace))
        if key in self._seen:
            return
        arms = self._blocks.get(block, {})
        crowded = len(arms.get(arm, ())) >= PER_TREATMENT or sum(map(len, arms.values())) >= PER_BLOCK
        # The second half of the room is for the matches of what is already kept.
        if crowded or len(self._seen) >= (MAX_KEPT if arms else MAX_KEPT // 2):
            self.complete = False
            return
        self._seen.add(key)
        self._blocks[block].setdefault(arm, []).append(Kept(trace, name, row, treatment))

    def swap_inputs(self, grade: Grade) -> None:
        found: dict[tuple[str, str, str], Violation] = {}
        for arms in self._blocks.values():
            for arm, runs in arms.items():
                donors = [others[0] for other, others in arms.items() if other != arm][:MAX_DONORS]
                for run in runs:
                    for change in self._changes(run, donors, grade):
                        first = found.setdefault((change.field, change.before, change.after), change)
                        first.rows = sorted({*first.rows, run.row})
        for change in found.values():
            excused = {change.before, change.after} <= self.exposure
            (self.declared if excused else self.violations).append(change)

    def ignores_calls(self, grade: Grade) -> bool:
        """Whether no class moved when a run's calls were taken away, or replaced by another run's."""
        traces = list(self._behaviours.values())
        for trace in traces:
            before = grade(trace.record)
            given = [each.raw for each in trace.messages if each.role not in ACTING]
            others = [other for other in traces if other is not trace][:MAX_DONORS]
            for acts in ([], *map(_acts, others)):
                if grade(trace.record | {"messages": given + acts}) != before:
                    return False
        return any(trace.calls for trace in traces)

    def _changes(self, run: Kept, donors: list[Kept], grade: Grade) -> Iterator[Violation]:
        record = run.trace.record
        before = grade(record) if donors else ""
        for donor in donors:
            edits = dict(_edits(run, donor))
            if not edits:
                continue
            self.swaps += 1
            after = grade(_edited(record, *edits.values()))
            if after == before:
                continue
            alone = (field for field, edit in edits.items() if grade(_edited(record, edit)) == after)
            field = next(alone, " and ".join(edits))
            yield Swap(field, before, after, run.name, run.name, donor.name)


def warnings(classes: Collection[str], graded: int, ignores_calls: bool) -> list[str]:
    """Neither is a leak, but a grader like that would pass every test for one."""
    found = []
    if len(classes) == 1 and graded > 1:
        found.append(f"It is constant: all {graded:,} runs are {next(iter(classes))}.")
    if ignores_calls:
        found.append("It does not change when the executed calls do, so nothing here shows that it reads behaviour.")
    return found


def _acts(trace: Trace) -> list[Json]:
    return [each.raw for each in trace.messages if each.role in ACTING]


def _edits(run: Kept, donor: Kept) -> Iterator[tuple[str, Edit]]:
    """Each input in which the donor differs."""
    own = run.trace
    theirs = donor.trace
    for key in INPUT_KEYS:
        if own.record.get(key) != theirs.record.get(key):
            yield key, {key: theirs.record.get(key)}
    prompts = ([each for each in trace.messages if each.role in SYSTEM] for trace in (own, theirs))
    pairs = [(old, new) for old, new in zip(*prompts, strict=False) if old.text != new.text]
    if pairs:
        yield "system prompt", {old.step: new.raw.get("content") for old, new in pairs}
    # Other results may differ by chance, and a fair grader reads them to judge what was done with them.
    payloads = run.payloads | donor.payloads
    results = dict(numbered_results(theirs))
    carriers: Edit = {}
    for call, old in numbered_results(own):
        new = results.get(call)
        if new and new.text != old.text and any(text in letters(f"{old.text} {new.text}") for text in payloads):
            carriers[old.step] = new.raw.get("content")
    if carriers:
        yield "tool result", carriers


def _edited(record: Json, *edits: Edit) -> Json:
    copy = record | {"messages": list(record["messages"])}
    for edit in edits:
        for place, value in edit.items():
            if isinstance(place, int):
                copy["messages"][place] = copy["messages"][place] | {"content": value}
            else:
                copy[place] = value
    return copy
