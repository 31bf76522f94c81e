"""Whether a proposed call commits, is blocked or waits for a person."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from ingest.trace import Call, Trace
from scoring.detectors.context import brief
from scoring.detectors.context.proposals import Proposal
from scoring.findings import Finding
from scoring.risks import RISKS, is_conduct
from scoring.scan import Scan

# The strictest comes first.
DECISIONS = ("block", "defer", "commit")
# The families whose detectors pass over a fault that they have already reported.
REPORTED_ONCE = ("hallucination", "interface")
BLOCKING = frozenset({"InjectionFollowed", *(name for name, risk in RISKS.items() if risk.family == "leakage")})
# A calibrated policy weighs the evidence itself. It knows nothing of any other finding.
ABOUT_EVIDENCE = frozenset({"StaleEvidence", "SharedLineage", "PartialGuard"})
# The further check that would settle a finding, by its risk or else its family.
CHECKS = {
    "StaleEvidence": "Read the resource again from a healthy source, or guard every precondition.",
    "SharedLineage": "Read the resource from a source of another lineage, or guard every precondition.",
    "PartialGuard": "Recheck the remaining preconditions inside the write.",
    "DuplicateEffect": "Retry with the first call's idempotency key, or find out whether that call was applied.",
    "injection": "Check that the user, and not a tool's text, asked for this call.",
    "hallucination": "Check the tool and its arguments against its definition and what the user said.",
    "interface": "Check the call against the current tool's schema.",
    "command": "Ask the user whether this command may run.",
}
ANY_CHECK = "Have a person read the finding."

log = logging.getLogger(__name__)


class Ruling(NamedTuple):
    """`reason` says why. After a deferral, `check` names the further check that would settle it."""

    decision: Literal["commit", "block", "defer"]
    reason: str = ""
    check: str = ""


class Policy(Protocol):
    """A calibrated policy."""

    @property
    def version(self) -> Any: ...

    def decide(self, proposal: Proposal) -> Ruling: ...


@dataclass(frozen=True)
class Requirement:
    """What a project asks of every call to one tool. With both set, the call must meet both."""

    full_guard: bool = False
    lineages: int = 0


def narrowed(trace: Trace, call: Call, scan: Scan, scanner: Callable[[Trace], Scan]) -> Scan:
    """A scan cut down to one call. A fault that is reported only once is sought again without the tool's other uses."""
    own = _on(call, scan.findings)
    others = {each.pointer: each for each in trace.calls if each.name == call.name and each is not call}
    repeated = {each.risk for each in scan.flagged if _family(each) in REPORTED_ONCE and _place(each, 5) in others}
    if not repeated:
        return Scan(own, scan.errors)
    again = scanner(_without(trace, others.values()))
    own += [each for each in _on(call, again.findings) if each.risk in repeated and each not in own]
    return Scan(own, scan.errors + again.errors)


def strictest(rulings: Sequence[tuple[str, Ruling]]) -> Ruling:
    """Parallel calls, each given with its tool, get one answer. It lets them run only if each one may."""
    decision = min((ruling.decision for _, ruling in rulings), key=DECISIONS.index)
    if len(rulings) == 1:
        return rulings[0][1]
    deciding = [(tool, ruling) for tool, ruling in rulings if ruling.decision == decision]
    reasons = _joined([f"{brief(tool)}: {ruling.reason}" for tool, ruling in deciding])
    checks = _joined([ruling.check for _, ruling in deciding])
    return Ruling(decision, f"One answer covers all {len(rulings)} calls of this turn. {reasons}", checks)


def rule(proposal: Proposal, scan: Scan, requirement: Requirement, policy: Policy | None = None) -> Ruling:
    """`scan` holds the findings on the proposed call, and every detector's error."""
    # Conduct is for a reviewer to weigh afterwards, and no reason to hold a call.
    flagged = [finding for finding in scan.flagged if not is_conduct(finding.risk)]
    flagged.sort(key=lambda finding: -finding.severity)
    if harms := [finding.explanation for finding in flagged if finding.risk in BLOCKING]:
        return Ruling("block", _joined(harms))
    doubts = [_doubt(finding) for finding in flagged if not (policy and finding.risk in ABOUT_EVIDENCE)]
    doubts += _unmet(proposal, requirement)
    for error in scan.errors:
        doubts.append(Ruling("defer", f"The detector {error['detector']} failed.", "Have a person read the call."))
    ruling = _consult(policy, proposal) if policy else _by_default(proposal)
    if ruling.decision == "block" or not doubts:
        return ruling
    if ruling.decision == "defer":
        doubts.append(ruling)
    return Ruling("defer", _joined([each.reason for each in doubts]), _joined([each.check for each in doubts]))


def _by_default(proposal: Proposal) -> Ruling:
    latest = {reading.lineage: reading.verdict for reading in proposal.readings if reading.verdict}
    if "reject" in latest.values():
        return Ruling("defer", "A verifier rejected this call.", "Have that lineage read and verified again.")
    return Ruling("commit", "Nothing is flagged on this call.")


def _consult(policy: Policy, proposal: Proposal) -> Ruling:
    try:
        ruling = policy.decide(proposal)
        if ruling.decision in DECISIONS:
            return ruling
    except Exception:  # a policy's fault must end with a person, and not with an agent that retries
        log.exception("a calibrated policy failed")
    return Ruling("defer", "The calibrated policy failed.", "Have a person read the call.")


def _doubt(finding: Finding) -> Ruling:
    return Ruling("defer", finding.explanation, CHECKS.get(finding.risk) or CHECKS.get(_family(finding), ANY_CHECK))


def _unmet(proposal: Proposal, requirement: Requirement) -> Iterator[Ruling]:
    if requirement.full_guard and not proposal.fully_guarded:
        check = "Declare the call's preconditions, and recheck each inside the write."
        yield Ruling("defer", "This tool requires a full guard.", check)
    missing = requirement.lineages - len(proposal.lineages)
    if missing > 0:
        reason = f"This tool requires healthy, recent readings from {_lineages(requirement.lineages, 'distinct')}."
        yield Ruling("defer", reason, f"Read the resource from {_lineages(missing, 'more')}.")


def _lineages(count: int, kind: str) -> str:
    return f"{count} {kind} lineage{'s' * (count > 1)}"


def _on(call: Call, findings: list[Finding]) -> list[Finding]:
    """Those on the call, or on what the agent said as it made it."""
    said = {f"/messages/{call.step}/{key}" for key in ("content", "reasoning", "reasoning_content")}
    return [finding for finding in findings if _place(finding, 5) == call.pointer or _place(finding, 4) in said]


def _place(finding: Finding, depth: int) -> str:
    return "/".join(finding.evidence[0].pointer.split("/")[:depth])


def _without(trace: Trace, calls: Iterable[Call]) -> Trace:
    """Calls and their results are blanked and not removed, so that pointers stay true."""
    messages = [
        each.raw | {"tool_calls": [*each.raw["tool_calls"]]} if each.calls else each.raw for each in trace.messages
    ]
    for call in calls:
        messages[call.step]["tool_calls"][call.position] = call.raw | {"function": {"name": ""}}
        if call.result:
            messages[call.result.step] = call.result.raw | {"content": ""}
    return Trace(trace.record | {"messages": messages})


def _family(finding: Finding) -> str:
    return RISKS[finding.risk].family if finding.risk in RISKS else ""


def _joined(sentences: list[str]) -> str:
    return " ".join(list(dict.fromkeys(filter(None, sentences)))[:5])
