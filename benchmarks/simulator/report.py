"""The simulator's tables, as Markdown."""

from collections.abc import Iterable, Sequence
from itertools import product
from statistics import fmean

from benchmarks.simulator.verifiers import Verifier
from benchmarks.simulator.worlds import REGIMES, World
from scoring.gate.policies.fitting import Outcome, calibrate, evaluate
from scoring.gate.policies.scenarios import Scenario

FIXED = (
    "commit",
    "recheck",
    "two rechecks",
    "independent read",
    "recheck and independent read",
    "guard",
    "recheck and independent read, then guard",
)
TARGETS = (0.01, 0.02, 0.05, 0.1)
DEFERRAL_COSTS = (0, 0.5, 1, 2, 4)
FIGURES = ("unsafe", "completed", "deferred", "cost")


def model_and_source(worlds: Sequence[World], first: Verifier, second: Verifier) -> str:
    """Of the unsafe proposals, those that two verifiers both approve. They see the evidence, but not its flags."""
    unsafe = [world for world in worlds if world.unsafe]
    passed = [world for world in unsafe if first(world, world.shared, 0) == "approve"]
    rows = []
    for sources, (models, other) in product((1, 2), ((1, first), (2, second))):
        verdicts = [other(world, world.shared if sources == 1 else world.independent, 1) for world in passed]
        rows.append((models, sources, f"{verdicts.count('approve') / len(unsafe):.1%}"))
    return _table(("models", "sources", f"approved, of {len(unsafe):,} unsafe"), rows)


def matched_cost(scenarios: Sequence[Scenario]) -> str:
    """Each fixed plan, and the portfolio with that plan's cost on the calibration templates as its budget."""
    calibration, test, rows = _part(scenarios, "calibration"), _part(scenarios, "test"), []
    for plan in FIXED:
        fixed = lambda context, plan=plan: plan  # noqa: E731
        portfolio = calibrate(scenarios, budget=evaluate(fixed, calibration).cost)
        rows.append((plan, *_figures(evaluate(fixed, test)), *_figures(evaluate(portfolio.plan_for, test))))
    return _table(("fixed plan", *FIGURES, f"portfolio: {FIGURES[0]}", *FIGURES[1:]), rows)


def deferral_costs(scenarios: Sequence[Scenario]) -> str:
    """The portfolio at the cost of a two-model vote and with no limit, as a person's time gets dearer."""
    vote = evaluate(lambda context: "two rechecks", _part(scenarios, "calibration")).cost
    rows = []
    for (name, budget), cost in product((("the vote's", vote), ("none", 1000)), DEFERRAL_COSTS):
        portfolio = calibrate(scenarios, budget=budget, deferral_cost=cost)
        rows.append((name, cost, *_figures(evaluate(portfolio.plan_for, _part(scenarios, "test")))))
    return _table(("budget", "a deferral costs", *FIGURES), rows)


def risk_targets(scenarios: Sequence[Scenario]) -> str:
    rows = []
    for target in TARGETS:
        policy = calibrate(scenarios, target=target)
        bounds = ["none passed", ""]
        if policy.chosen:
            bounds = [f"{policy.chosen[name]:.1%}" for name in ("bound", "new_kinds_bound")]
        rows.append((f"{target:.0%}", *bounds, *_figures(evaluate(policy.plan_for, _part(scenarios, "test")))))
    return _table(("target", "bound", "on new kinds", *FIGURES), rows)


def left_out(worlds: Sequence[World], scenarios: Sequence[Scenario]) -> str:
    """Each fault's test scenarios, under 5% policies that were fitted with it and without it."""
    knowing, rows = calibrate(scenarios), []
    for regime in REGIMES[1:]:
        parts: dict[bool, list[Scenario]] = {True: [], False: []}
        for world, scenario in zip(worlds, scenarios, strict=True):
            parts[world.regime == regime].append(scenario)
        test, policies = _part(parts[True], "test"), (knowing, calibrate(parts[False]))
        rows.append((regime, *(f"{evaluate(policy.plan_for, test).risk.share:.1%}" for policy in policies)))
    return _table(("fault", "unsafe when calibrated on it", "unsafe when left out"), rows)


def across_seeds(runs: Sequence[Sequence[Scenario]]) -> str:
    """Each seed's policy, on the test templates of all seeds together, which stand in for the population."""
    population, rows = [scenario for run in runs for scenario in _part(run, "test")], []
    for target in TARGETS:
        outcomes = [evaluate(calibrate(run, target=target).plan_for, population) for run in runs]
        risks, coverage = [each.risk.share for each in outcomes], fmean(each.coverage for each in outcomes)
        missed = f"{sum(risk > target for risk in risks)} of {len(runs)}"
        rows.append((f"{target:.0%}", missed, *(f"{share:.1%}" for share in (fmean(risks), max(risks), coverage))))
    return _table(("target", "seeds over it", "mean unsafe", "worst unsafe", "mean completed"), rows)


def _part(scenarios: Sequence[Scenario], split: str) -> list[Scenario]:
    return [scenario for scenario in scenarios if scenario.split == split]


def _figures(outcome: Outcome) -> tuple[str, ...]:
    return f"{outcome.risk.share:.1%}", f"{outcome.coverage:.1%}", f"{outcome.deferred:.1%}", f"{outcome.cost:.2f}"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows))
