"""A call as a gate sees it: only what a deployment can observe before the write."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from ingest.readers.native import BadRecord
from ingest.trace import Call, Trace
from scoring.detectors.context import per_trace
from scoring.detectors.context.annotations import Commit, Reading, commit_fault, commit_of, readings_of

MAX_PARALLEL = 20


class Behaviour(Trace):
    """A trace that holds only what a detector may see, so that a scan need not parse it again."""

    def behaviour(self) -> Trace:
        return self


@dataclass(frozen=True)
class Proposal:
    """`commit` is None for a call with no annotation. `readings` are the earlier ones of its resource, in order."""

    tool: str
    commit: Commit | None = None
    readings: tuple[Reading, ...] = ()

    @classmethod
    def of(cls, trace: Trace, call: Call) -> "Proposal":
        commit = commit_of(call)
        readings = _by_resource(trace).get(commit.resource, []) if commit else []
        earlier = bisect_left(readings, call.step, key=lambda reading: reading.step)
        return cls(call.name, commit, tuple(readings[:earlier]))

    @property
    def fully_guarded(self) -> bool:
        return bool(self.commit and self.commit.fully_guarded)

    @property
    def lineages(self) -> set[str]:
        """The named lineages that have a healthy and recent reading."""
        return {each.lineage for each in self.readings if self.commit and self.commit.can_rely_on(each)} - {""}


def proposed_calls(trace: Trace) -> list[Call]:
    """The unanswered calls of the last turn. Only results of their parallel calls may follow them."""
    waiting = _waiting(trace)
    if not waiting:
        raise BadRecord("it must end on a tool call that has no result yet")
    if len(waiting) > MAX_PARALLEL:
        raise BadRecord(f"it ends on {len(waiting)} calls without a result, and the limit is {MAX_PARALLEL}")
    for call in waiting:
        if fault := _function_fault(call) or commit_fault(call):
            raise BadRecord(f"messages[{call.step}].tool_calls[{call.position}].{fault}")
    return waiting


def as_if_run(trace: Trace) -> Trace:
    """The trace with an empty result for each call that it ends on, for checks that only look at executed calls."""
    results = [{"role": "tool", "tool_call_id": call.raw.get("id"), "content": ""} for call in _waiting(trace)]
    return Trace(trace.record | {"messages": trace.record["messages"] + results}) if results else trace


def _function_fault(call: Call) -> str | None:
    """Arguments may be free text, but no detector can check an object that was cut off."""
    if not call.name:
        return "function names no tool"
    if call.arguments is None and str(call.raw["function"].get("arguments")).lstrip().startswith("{"):
        return "function.arguments is not valid JSON"
    return None


def _waiting(trace: Trace) -> list[Call]:
    turn = next((message for message in reversed(trace.messages) if message.role != "tool"), None)
    return [call for call in turn.calls if call.result is None] if turn else []


@per_trace
def _by_resource(trace: Trace) -> dict[str, list[Reading]]:
    readings = defaultdict(list)
    for message in trace.messages:
        for reading in readings_of(message):
            readings[reading.resource].append(reading)
    return readings
