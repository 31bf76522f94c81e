"""Decide a proposed call, settle one that was deferred, and change what the gate asks."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils import timezone

from ingest.hashing import spaced_digest
from ingest.locks import hold_off_deletions, lock_for_storing
from ingest.models import StoredTrace
from ingest.readers import Record
from ingest.readers.native import BadRecord, validate
from ingest.store import NAME_LENGTH, pack
from ingest.trace import Call, Trace
from ingest.uploads import store_batch
from reviewer.gate.access import visible_decisions
from reviewer.gate.policies.actions import active_policy
from reviewer.models import ApiToken, Member
from reviewer.models.gate import SILENCE, Decision, GateSetup, Outcome
from reviewer.models.triage import State
from reviewer.triage.actions import Actor, decide
from reviewer.web.errors import Conflict, Refused
from scoring.detectors.context.proposals import Behaviour, Proposal, proposed_calls
from scoring.gate.rules import Requirement, narrowed, rule, strictest
from scoring.jobs import project_scanner

LOGGED_READINGS = 100
MAX_TOOLS = 200
# Triage's words are about the doubt that held a call up, so dismissing it lets the call go ahead.
STATES = {Outcome.COMMIT: State.DISMISSED, Outcome.BLOCK: State.CONFIRMED}


class Settled(Conflict):
    """The agent may already have acted on the first answer, so nobody can replace it."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        super().__init__(f"{decision.history or 'This call was never deferred.'} Nothing was changed.")


def propose(member: Member, record: Any, key: str = "", token: ApiToken | None = None) -> Decision:
    """`key` is the request's idempotency key."""
    try:
        whole_trace = Trace(validate(record))
        trace = Behaviour(whole_trace.behaviour().record)
        calls = proposed_calls(trace)
    except BadRecord as error:
        raise Refused(f"This trace cannot be gated: {error}.") from error
    proposals = [Proposal.of(trace, call) for call in calls]
    new = _entry(member, whole_trace, calls, proposals)
    scanner = project_scanner(member.project_id)
    setup = GateSetup.of(member.project_id)
    policy = active_policy(member.project_id)
    found = scanner(trace)
    scans = [narrowed(trace, call, found, scanner) for call in calls]
    requirements = [Requirement(**setup.requirements.get(call.name, {})) for call in calls]
    rulings = [(each[0].tool, rule(*each, policy)) for each in zip(proposals, scans, requirements, strict=True)]
    new.outcome, new.reason, new.further_check = strictest(rulings)
    new.findings = [finding.as_json() for scan in scans for finding in scan.findings]
    name = f"calibrated-{policy.version}" if policy else "default"
    settings_digest = spaced_digest([scanner.fingerprint, *map(vars, requirements)])
    new.policy = f"{name}/{settings_digest[:12]}"
    if new.outcome == Outcome.DEFER:
        new.expires = new.created + timedelta(minutes=setup.wait_minutes)
    if key:
        new.key = spaced_digest(key)
    elif all(each.commit and each.commit.idempotency_key for each in proposals):
        # A write keeps its key when the agent makes a further check and asks again, so that alone marks no retry.
        new.key = spaced_digest([new.proposer_id, new.proposal_sha256, _risks(new)])
    new.token = token
    return _logged(member, new, whole_trace)


def current(decision: Decision) -> Decision:
    """What an agent may be told. An expiry is stored first, so that a last-moment approval cannot contradict it."""
    if decision.outcome == Outcome.DEFER and not decision.waiting:
        Decision.objects.filter(pk=decision.pk, outcome=Outcome.DEFER).update(outcome=Outcome.BLOCK)
        decision.refresh_from_db()
    return decision


def poll(member: Member, decision: Decision) -> Decision:
    """As `current`, noting that its agent still asks. Most polls write nothing."""
    due = decision.given_up or timezone.now() - decision.last_heard > SILENCE / 3
    if due and decision.waiting and decision.proposer_id == member.user_id:
        Decision.objects.filter(pk=decision.pk).update(polled=timezone.now(), given_up=False)
    return current(decision)


def give_up(member: Member, decision: Decision) -> None:
    if decision.proposer_id != member.user_id:
        raise PermissionDenied("Only the account that proposed a call can stop waiting for it.")
    Decision.objects.filter(pk=decision.pk, outcome=Outcome.DEFER).update(polled=timezone.now(), given_up=True)


@transaction.atomic
def answer(member: Member, decision: Decision, outcome: str, note: str = "", version: int | None = None) -> Decision:
    """A person's answer, which also decides the trace in triage. `version` is triage's, as they last saw it."""
    hold_off_deletions(member.project_id)
    now = timezone.now()
    row = Decision.objects.filter(pk=decision.pk)
    if not row.filter(outcome=Outcome.DEFER, expires__gt=now).update(outcome=outcome, answered=now):
        raise Settled(row.get())
    actor = Actor(member.project_id, member.user, version, saw_each=True)
    row.update(answer=decide(actor, StoredTrace.objects.filter(gate_decision=decision), STATES[Outcome(outcome)], note))
    return row.get()


@transaction.atomic
def require(project_id: int, tool: str, full_guard: bool = False, lineages: int = 0) -> None:
    setup, _ = GateSetup.objects.select_for_update().get_or_create(project_id=project_id)
    setup.requirements.pop(tool, None)
    if full_guard or lineages:
        setup.requirements[tool] = {"full_guard": full_guard, "lineages": lineages}
    if len(setup.requirements) > MAX_TOOLS:
        raise Refused(f"The limit is {MAX_TOOLS} tools with a requirement.")
    setup.save()


def set_wait(project_id: int, wait_minutes: int) -> None:
    """Calls that are already waiting keep their deadline."""
    GateSetup.objects.update_or_create(project_id=project_id, defaults={"wait_minutes": wait_minutes})


def described_setup(project_id: int) -> dict[str, object]:
    setup = GateSetup.of(project_id)
    requirements = [{"tool": tool, **fields} for tool, fields in sorted(setup.requirements.items())]
    return {"wait_minutes": setup.wait_minutes, "requirements": requirements}


def _entry(member: Member, trace: Trace, calls: list[Call], proposals: list[Proposal]) -> Decision:
    """What was proposed, before any ruling."""
    exact = [
        [call.name, _arguments(call), each.commit and vars(each.commit), [vars(reading) for reading in each.readings]]
        for call, each in zip(calls, proposals, strict=True)
    ]
    resources = dict.fromkeys(each.commit.resource for each in proposals if each.commit)
    readings = list(dict.fromkeys(reading for each in proposals for reading in each.readings))
    return Decision(
        project_id=member.project_id,
        proposer_id=member.user_id,
        proposal_sha256=spaced_digest(exact),
        run="" if trace.id is None else str(trace.id)[:NAME_LENGTH],
        step=calls[0].step,
        tool=", ".join(call.name for call in calls)[:NAME_LENGTH],
        resource=", ".join(filter(None, resources))[:NAME_LENGTH],
        evidence=[vars(reading) for reading in readings[-LOGGED_READINGS:]],
    )


def _arguments(call: Call) -> Any:
    return call.raw["function"].get("arguments") if call.arguments is None else call.arguments


def _risks(decision: Decision) -> list[str]:
    return sorted({finding["risk"] for finding in decision.findings})


def _logged(member: Member, new: Decision, trace: Trace) -> Decision:
    """The database picks the one decision for a key, so a first call pays for no look-up and retries cannot race."""
    try:
        with transaction.atomic():
            if new.outcome != Outcome.COMMIT:
                new.trace_id = _keep(member.project_id, trace)
            new.save()
        return new
    except IntegrityError:
        first = Decision.objects.filter(project_id=member.project_id, key=new.key).exclude(key="").first()
        if first is None:
            raise
    # The same call after other steps, such as an injection, is not the call that was let through.
    other_steps = first.policy == new.policy and _risks(first) != _risks(new)
    if other_steps or (first.proposal_sha256, first.proposer_id) != (new.proposal_sha256, new.proposer_id):
        raise Conflict(
            "This idempotency key was used for another proposal. A new call or new evidence needs a new key."
        )
    if not visible_decisions(member).contains(first):
        raise PermissionDenied("You are labelling this trace blind, so its decision is hidden for now.")
    return poll(member, first)


def _keep(project_id: int, trace: Trace) -> int:
    """Store the trace like any other, so that it is scored, searched and triaged. Each decision gets its own copy."""
    packed = pack(Record(trace=trace, line=1))
    project = lock_for_storing(project_id)
    copies = project.traces.filter(digest=packed.row.digest).order_by("occurrence")
    packed.row.occurrence = (copies.values_list("occurrence", flat=True).last() or 0) + 1
    name = f"Gate, {timezone.now():%Y-%m-%d}"
    today = project.uploads.filter(name=name, size=0, deleting=False).first()
    store_batch(today or project.uploads.create(name=name, started=True, all_read=True), [packed])
    return packed.row.pk
