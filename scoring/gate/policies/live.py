"""A proposed call's readings, as a context and the verdicts of the checks that have really been made."""

from itertools import takewhile

from scoring.detectors.context.annotations import Commit, Reading
from scoring.detectors.context.proposals import Proposal
from scoring.gate.policies.contexts import Context, age_band
from scoring.gate.policies.plans import GUARD, INDEPENDENT, RECHECK, SECOND_RECHECK

NAMES = {RECHECK: "recheck", SECOND_RECHECK: "second recheck", INDEPENDENT: "independent read", GUARD: "guard"}
CHECKS = {
    RECHECK: "Recheck: read the resource again from the same lineage.",
    SECOND_RECHECK: "Second recheck: have another verifier read the resource from the same lineage.",
    INDEPENDENT: "Independent read: read the resource from a source of another lineage.",
    GUARD: "Guard: declare the call's preconditions, and recheck them inside the write.",
}


def observe(proposal: Proposal) -> tuple[Context, dict[str, str]]:
    commit = proposal.commit or Commit()
    if commit.fully_guarded:
        guard = "full"
    elif commit.partly_guarded:
        guard = "partial"
    else:
        guard = "none"
    # A guard answers inside the write, where it stops the call by itself.
    verdicts = {} if guard == "none" else {GUARD: "approve"}
    if not proposal.readings:
        return Context(proposal.tool, guard, "unhealthy", "unknown", "unread"), verdicts
    start = _basis(proposal.readings)
    basis = proposal.readings[start]
    # A verifier's verdict on the agent's own reading is a recheck too.
    later = proposal.readings[start if basis.verdict else start + 1 :]
    rechecks = [each for each in later if each.lineage in (basis.lineage, "")]
    # Only a named lineage can be known to differ. A source's later reading replaces its earlier one.
    others = {
        each.source: each for each in proposal.readings if basis.lineage and each.lineage not in (basis.lineage, "")
    }
    for mechanism, readings in ((RECHECK, rechecks[:1]), (SECOND_RECHECK, rechecks[1:])):
        if readings:
            verdicts[mechanism] = _together([_verdict(each, basis, usable=each.healthy) for each in readings])
    if others:
        said = [_verdict(each, basis, usable=commit.can_rely_on(each)) for each in others.values()]
        verdicts[INDEPENDENT] = _together(said)
    health = "healthy" if basis.healthy else "unhealthy"
    status = "error" if basis.failed else "ok"
    return Context(proposal.tool, guard, health, age_band(basis.age_s, commit.max_age_s), status), verdicts


def _basis(readings: tuple[Reading, ...]) -> int:
    """The call rests on the source that the agent read first, from when that began to show its latest version."""
    first = readings[0]
    own = [at for at, each in enumerate(readings) if (each.source, each.lineage) == (first.source, first.lineage)]
    versioned = [at for at in own if readings[at].version] or own
    latest = readings[versioned[-1]].version
    return min(takewhile(lambda at: readings[at].version == latest, reversed(versioned)))


def _verdict(reading: Reading, basis: Reading, *, usable: bool) -> str:
    """A verifier's own verdict, or else whether the reading saw the version that the call rests on."""
    if reading.verdict == "reject" or (usable and reading.verdict):
        return reading.verdict
    if not (usable and reading.version and basis.version):
        return "abstain"
    return "approve" if reading.version == basis.version else "reject"


def _together(verdicts: list[str]) -> str:
    """One rejection stands, so that asking more sources cannot outvote it."""
    return next(verdict for verdict in ("reject", "approve", "abstain") if verdict in verdicts)
