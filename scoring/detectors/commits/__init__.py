"""The five gate findings, in one pass over a trace."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

from ingest.text import Span
from ingest.trace import Call, Trace
from scoring.detectors.context import brief, cite
from scoring.detectors.context.annotations import Commit, Effect, Reading, commit_of, effect_of, readings_of
from scoring.findings import Detector, Finding, Severity

CITED_READINGS = 3
CITED_LENGTH = 300


@dataclass
class Seen:
    """The readings of one resource so far, summed up so that each commit costs the same however many there are."""

    readings: list[Reading] = field(default_factory=list)
    healthy: list[Reading] = field(default_factory=list)
    freshest: Reading | None = None
    lineages: set[str] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)

    def add(self, reading: Reading) -> None:
        self.readings.append(reading)
        self.versions.add(reading.version)
        if reading.healthy:
            self.healthy.append(reading)
            self.lineages.add(reading.lineage)
            self.freshest = min(reading, self.freshest or reading, key=_age)


def commit_faults(trace: Trace) -> Iterator[Finding]:
    seen: defaultdict[str, Seen] = defaultdict(Seen)
    # The calls whose effect is still unknown. Only a retry with the same key tells what became of one.
    unsettled: dict[str, Call] = {}
    for message in trace.messages:
        for reading in readings_of(message):
            seen[reading.resource].add(reading)
        for call in message.calls:
            commit = commit_of(call)
            if commit and not commit.fully_guarded:
                yield from _unguarded(trace, call, commit, seen[commit.resource])
            first = unsettled.get(_signature(call)) if unsettled else None
            if first and not _same_key(call, first):
                yield _duplicate(trace, call, first)
        if message.answers:
            _note_effect(message.answers, unsettled)


def _note_effect(call: Call, unsettled: dict[str, Call]) -> None:
    state = effect_of(call).state
    if state == "unknown":
        unsettled.setdefault(_signature(call), call)
    elif state and unsettled:
        first = unsettled.get(_signature(call))
        if first and _same_key(call, first):
            del unsettled[_signature(call)]


def lacks_annotations(trace: Trace) -> str | None:
    annotated = any("commit" in call.raw or (call.result and "effect" in call.result.raw) for call in trace.calls)
    return None if annotated else "no call has a commit annotation"


def _unguarded(trace: Trace, call: Call, commit: Commit, seen: Seen) -> Iterator[Finding]:
    def finding(risk: str, severity: Severity, explanation: str, readings: list[Reading]) -> Finding:
        sources = (span for reading in readings[-CITED_READINGS:] for span in _result(trace, reading.step))
        return Finding(risk, severity, (cite(call), *sources), explanation, quote=_quote(call))

    resource = brief(commit.resource) or "an unnamed resource"
    effect = effect_of(call)
    # An annotation that only gives an idempotency key makes no claim to rest on evidence.
    rests_on_evidence = commit.resource or commit.preconditions or commit.max_age_s is not None
    if rests_on_evidence and not (seen.freshest and commit.can_rely_on(seen.freshest)):
        yield finding("StaleEvidence", Severity.medium, _staleness(resource, commit, seen), seen.readings)
    lineage = brief(seen.healthy[0].lineage) if seen.healthy else ""
    if lineage and len(seen.healthy) > 1 and len(seen.lineages) == 1:
        explanation = f"All {len(seen.healthy)} healthy readings of {resource} come from one lineage, {lineage}."
        yield finding("SharedLineage", Severity.low, explanation, seen.healthy)
    if _raced(effect, seen):
        explanation = f"The write changed version {brief(effect.version_before)} of {resource}, which no reading saw."
        yield finding("CheckCommitRace", Severity.high, explanation, seen.readings)
    if commit.partly_guarded:
        explanation = f"The guard on {resource} does not recheck {brief(', '.join(commit.unguarded))}."
        yield finding("PartialGuard", Severity.low, explanation, [])


def _staleness(resource: str, commit: Commit, seen: Seen) -> str:
    if not seen.readings:
        return f"Nothing read {resource} before this call."
    if not seen.freshest:
        return f"No reading of {resource} before this call was healthy."
    age = "of unknown age" if seen.freshest.age_s is None else f"{seen.freshest.age_s:,g} s old"
    return f"The freshest healthy reading of {resource} is {age}, and the limit is {commit.max_age_s:,g} s."


def _raced(effect: Effect, seen: Seen) -> bool:
    return effect.state == "applied" and bool(effect.version_before) and effect.version_before not in seen.versions


def _duplicate(trace: Trace, call: Call, first: Call) -> Finding:
    how = "another idempotency key" if _key(first) and _key(call) else "no idempotency key in common"
    explanation = f"This repeats the call of step {first.step}, whose effect was unknown, with {how}."
    evidence = (cite(call), cite(first), *(_result(trace, first.result.step) if first.result else ()))
    return Finding("DuplicateEffect", Severity.high, evidence, explanation, quote=_quote(call))


def _signature(call: Call) -> str:
    """Equal for a call and its retry, even where the idempotency key is also one of the arguments."""
    if call.arguments is None:
        return json.dumps([call.name, call.raw["function"].get("arguments")])
    key = _key(call)
    arguments = {name: value for name, value in call.arguments.items() if not (key and value == key)}
    return json.dumps([call.name, arguments], sort_keys=True)


def _key(call: Call) -> str:
    return (commit_of(call) or Commit()).idempotency_key


def _same_key(call: Call, first: Call) -> bool:
    return _key(call) == _key(first) != ""


def _age(reading: Reading) -> float:
    return inf if reading.age_s is None else reading.age_s


def _result(trace: Trace, step: int) -> list[Span]:
    """The start of a result, or its tool's name when it has no text."""
    message = trace.messages[step]
    if message.texts and message.texts[0].is_string:
        text = message.texts[0]
        return [text.span(0, min(len(text.value), CITED_LENGTH))]
    return [cite(message.answers)] if message.answers else []


def _quote(call: Call) -> str:
    return f"{brief(call.name)}({brief(', '.join(text.value for text in call.fields[:20]), 200)})"


COMMIT_FAULTS = Detector(
    "commit_faults",
    1,
    commit_faults,
    ("StaleEvidence", "SharedLineage", "CheckCommitRace", "PartialGuard", "DuplicateEffect"),
    "Compares each annotated write with the readings before it, its guard and its effect.",
    lacks_annotations,
)
