"""Fit tables on the training scenarios, choose one on the calibration scenarios, and report it on the test ones."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from ingest.hashing import text_digest
from ingest.trace import Json
from scoring.gate.policies.contexts import FEATURES, Context, and_better
from scoring.gate.policies.plans import COSTS
from scoring.gate.policies.policy import Policy
from scoring.gate.policies.scenarios import SPLITS, CannotCalibrate, Scenario
from scoring.gate.policies.table import FEWEST_ROWS, FEWEST_TEMPLATES, Table, Training, Weights, look_up, play
from scoring.stats.bounds import FEWEST_CLUSTERS, Observation, Rate, accepted, bound_for_new_clusters

DEFAULT_TARGET = 0.05
# A person's time on one call is taken to be worth one call that completes by itself.
DEFAULT_DEFERRAL_COST = 1.0
# Pairs of risk weight and cost weight. For a target they run from the most cautious, and cost only breaks near-ties.
FOR_TARGET = [(weight, 0.01) for weight in (1000, 100, 50, 30, 20, 14, 10, 7, 5, 4, 3, 2, 1.5, 1, 0.5, 0.25, 0)]
# For a budget they run from the dearest. The last buys nothing, so that any budget can be met.
FOR_BUDGET = [(4, round(0.005 * 1.2**step, 4)) for step in range(32)] + [(4, 1e9)]


class Outcome(NamedTuple):
    """Shares of all scenarios: committed though unsafe, committed safely, and deferred. `cost` is the mean."""

    risk: Rate
    coverage: float
    deferred: float
    cost: float
    new_kinds_bound: float

    def as_json(self) -> Json:
        figures = {"risk": self.risk.share, "bound": self.risk.bound, "design_effect": self.risk.design_effect}
        figures |= {"coverage": self.coverage, "deferred": self.deferred, "cost": self.cost}
        figures["new_kinds_bound"] = self.new_kinds_bound
        return {name: round(value, 6) for name, value in figures.items()}


def evaluate(
    controller: Callable[[Context], str], scenarios: Sequence[Scenario], costs: Mapping[str, float] = COSTS
) -> Outcome:
    """The controller names a plan, and is given nothing but the context."""
    plan_for = cache(controller)
    size = len(scenarios)
    played = [(each, play(plan_for(each.context), each.verdicts)) for each in scenarios]
    harms = [Observation(each.template, each.unsafe and run.decision == "commit") for each, run in played]
    risk = Rate.of(harms)
    if not risk.share and any(run.decision == "commit" for _, run in played):
        faults = Rate.of(Observation(each.template, each.unsafe) for each in scenarios)
        risk = Rate.of((Observation(each.template, False) for each in scenarios), faults.design_effect)
    coverage = sum(run.decision == "commit" and not each.unsafe for each, run in played) / size
    deferred = sum(run.decision == "defer" for _, run in played) / size
    cost = sum(run.cost(costs) for _, run in played) / size
    return Outcome(risk, coverage, deferred, cost, bound_for_new_clusters(harms))


def calibrate(
    scenarios: Sequence[Scenario],
    *,
    target: float | None = None,
    budget: float | None = None,
    costs: Mapping[str, float] | None = None,
    deferral_cost: float = DEFAULT_DEFERRAL_COST,
    new_kinds: bool = False,
) -> Policy:
    """To a risk target, or else to a budget for the mean cost of checks, which promises nothing about risk.

    The target is for more calls of the calibrated kinds of task, or with `new_kinds` for templates not yet seen.
    """
    costs = COSTS | dict(costs or {})
    _check_goal(target, budget, costs)
    if not 0 <= deferral_cost <= 1000:
        raise CannotCalibrate("The cost of a deferral is a number from 0 to 1,000.")
    if new_kinds and budget is not None:
        raise CannotCalibrate("A budget promises nothing about risk, on new kinds of task or any other.")
    target = DEFAULT_TARGET if target is None and budget is None else target
    parts = split(scenarios)
    training = Training(parts["training"], costs)
    held_out = parts["calibration"]
    _check_size(training, parts)
    known = {name: sorted(and_better(name, {getattr(each.context, name) for each in held_out})) for name in FEATURES}
    pairs = FOR_BUDGET if target is None else FOR_TARGET
    candidates = _candidates(training, [Weights(*pair, deferral_cost) for pair in pairs], known)
    outcomes = [evaluate(partial(look_up, table), held_out, costs) for _, table in candidates]
    if target is None:
        passing = [outcome.cost <= (budget or 0) for outcome in outcomes]
        chosen = passing.index(True)
    else:
        bounds = [outcome.new_kinds_bound if new_kinds else outcome.risk.bound for outcome in outcomes]
        chosen = accepted(bounds, target) - 1
        passing = [index <= chosen for index in range(len(outcomes))]
    table = candidates[chosen][1] if chosen >= 0 else {}
    document = {
        "target": target,
        "budget": budget,
        "costs": costs,
        "deferral_cost": deferral_cost,
        "new_kinds": new_kinds,
        "splits": {name: {"scenarios": len(part), "templates": _templates(part)} for name, part in parts.items()},
        "calibrated_for": known,
        "table": _rows(table, training),
        "candidates": [
            {"risk_weight": weights.risk, "cost_weight": weights.cost, "passed": passed, **outcome.as_json()}
            for (weights, _), outcome, passed in zip(candidates, outcomes, passing, strict=True)
        ],
        "chosen": chosen if chosen >= 0 else None,
        "needed": outcomes[0].risk.needed(target) if target and chosen < 0 and not new_kinds else None,
        "test": None,
    }
    if parts["test"]:
        document["test"] = evaluate(Policy.sealed(document).plan_for, parts["test"], costs).as_json()
    return Policy.sealed(document)


def split(scenarios: Sequence[Scenario]) -> dict[str, list[Scenario]]:
    """As the scenarios say. If they do not, each tool's templates are dealt to calibration and training in turn."""
    tools: dict[str, str] = {}
    for each in scenarios:
        tools[each.template] = min(tools.get(each.template, each.context.tool), each.context.tool)
    order = sorted(tools, key=lambda template: (tools[template], text_digest(template)))
    dealt = {template: "training" if index % 2 else "calibration" for index, template in enumerate(order)}
    parts = defaultdict(list)
    for each in scenarios:
        parts[each.split or dealt[each.template]].append(each)
    return {name: parts[name] for name in SPLITS}


def _candidates(training: Training, weights: Sequence[Weights], known: Json) -> list[tuple[Weights, Table]]:
    """Without the rows for kinds of call that calibration says nothing of, since the gate defers those."""
    candidates: list[tuple[Weights, Table]] = []
    for each in weights:
        rows = training.table(each).items()
        table = {cell: plan for cell, plan in rows if all(value in known[name] for name, value in cell)}
        if not candidates or table != candidates[-1][1]:
            candidates.append((each, table))
    return candidates


def _rows(table: Table, training: Training) -> list[Json]:
    """Finest first."""
    rows = []
    for cell in sorted(table, key=len, reverse=True):
        support = training.cells[training.nearest(cell)]
        counts = {"scenarios": support.cases.total(), "templates": len(support.templates)}
        rows.append({"when": dict(cell), "plan": table[cell], **counts})
    return rows


def _templates(scenarios: Sequence[Scenario]) -> int:
    return len({each.template for each in scenarios})


def _check_goal(target: float | None, budget: float | None, costs: Mapping[str, float]) -> None:
    if target is not None and budget is not None:
        raise CannotCalibrate("Give a risk target or a cost budget, not both.")
    if target is not None and not 0 < target < 1:
        raise CannotCalibrate("The risk target is a share between 0 and 1, such as 0.05.")
    if budget is not None and not 0 <= budget <= 10_000:
        raise CannotCalibrate("The cost budget is a number from 0 to 10,000.")
    for name, cost in costs.items():
        if name not in COSTS or not (cost == 0 or 0.001 <= cost <= 1000):
            raise CannotCalibrate(f"Costs are for {', '.join(COSTS)}, and each is 0, or from 0.001 to 1000.")


def _check_size(training: Training, parts: Mapping[str, Sequence[Scenario]]) -> None:
    if not training.cells or _templates(parts["calibration"]) < FEWEST_CLUSTERS:
        raise CannotCalibrate(
            f"There are too few scenarios. Training needs {FEWEST_ROWS} from {FEWEST_TEMPLATES} templates, and has "
            f"{len(parts['training'])} from {_templates(parts['training'])}. Calibration needs {FEWEST_CLUSTERS} "
            f"other templates, and has {_templates(parts['calibration'])}."
        )
