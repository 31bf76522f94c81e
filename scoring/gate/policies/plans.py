"""Plans: small decision trees over the checks that a gate can ask for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

RECHECK = "recheck"
SECOND_RECHECK = "second_recheck"
INDEPENDENT = "independent"
GUARD = "guard"
# In units of one recheck.
COSTS = {RECHECK: 1.0, SECOND_RECHECK: 1.0, INDEPENDENT: 3.0, GUARD: 2.0}
VERDICTS = ("approve", "reject", "abstain")

Decision = Literal["commit", "block", "defer"]


@dataclass(frozen=True)
class Ask:
    """Ask a mechanism, and go on by its verdict."""

    mechanism: str
    approve: "Plan"
    reject: "Plan" = "block"
    abstain: "Plan" = "defer"


Plan = Ask | Decision


class Run(NamedTuple):
    """`asked` holds each mechanism once, as asking again is free. `needs` is the one whose verdict was missing."""

    decision: Decision
    asked: tuple[str, ...]
    needs: str = ""

    def cost(self, costs: Mapping[str, float]) -> float:
        return sum(costs[mechanism] for mechanism in self.asked)


def run(plan: Plan, verdicts: Mapping[str, str]) -> Run:
    asked: dict[str, None] = {}
    while isinstance(plan, Ask):
        if plan.mechanism not in verdicts:
            return Run("defer", tuple(asked), plan.mechanism)
        asked[plan.mechanism] = None
        plan = getattr(plan, verdicts[plan.mechanism])
    return Run(plan, tuple(asked))


def mechanisms(plan: Plan) -> set[str]:
    if not isinstance(plan, Ask):
        return set()
    return {plan.mechanism, *mechanisms(plan.approve), *mechanisms(plan.reject), *mechanisms(plan.abstain)}


def _checks(end: Plan) -> dict[str, Plan]:
    recheck = Ask(RECHECK, end)
    independent = Ask(INDEPENDENT, end)
    second = Ask(SECOND_RECHECK, end)
    both = Ask(RECHECK, second)
    return {
        "recheck": recheck,
        "two rechecks": both,
        "independent read": independent,
        "recheck and independent read": Ask(RECHECK, independent),
        "two rechecks and independent read": Ask(RECHECK, Ask(SECOND_RECHECK, independent)),
        "recheck or, if unsure, independent read": Ask(RECHECK, end, abstain=independent),
        "independent read or, if unsure, recheck": Ask(INDEPENDENT, end, abstain=recheck),
        "recheck with appeal to independent read": Ask(RECHECK, end, independent, independent),
        "two rechecks with independent tie-break": Ask(
            RECHECK,
            approve=Ask(SECOND_RECHECK, end, independent, independent),
            reject=Ask(SECOND_RECHECK, independent, abstain="block"),
            abstain=independent,
        ),
        "recheck and independent read or, if unsure, two rechecks": Ask(
            RECHECK, Ask(INDEPENDENT, end, abstain=both), abstain=independent
        ),
    }


# A guard answers inside the write, so it can only come last.
_GUARDED = Ask(GUARD, "commit")
DEFER = "defer"
# Of plans that do equally well, the earliest is taken.
PLANS: dict[str, Plan] = {
    DEFER: "defer",
    "guard": _GUARDED,
    **{f"{name}, then guard": plan for name, plan in _checks(_GUARDED).items()},
    **_checks("commit"),
    "recheck or, if unsure, guard": Ask(RECHECK, "commit", abstain=_GUARDED),
    "independent read or, if unsure, guard": Ask(INDEPENDENT, "commit", abstain=_GUARDED),
    "commit": "commit",
}
