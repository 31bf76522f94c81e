"""The context table: a plan for each cell that has enough training scenarios."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from scoring.gate.policies.contexts import Cell, Context
from scoring.gate.policies.plans import DEFER, PLANS, Run, mechanisms, run
from scoring.gate.policies.scenarios import Scenario

FEWEST_ROWS = 24
FEWEST_TEMPLATES = 3

Table = Mapping[Cell, str]


@cache
def play(plan: str, verdicts: tuple[tuple[str, str], ...]) -> Run:
    return run(PLANS[plan], dict(verdicts))


def look_up(table: Table, context: Context) -> str:
    """The plan of the finest cell that holds this context."""
    return next((table[cell] for cell in context.cells() if cell in table), DEFER)


@dataclass
class Support:
    """A cell's training scenarios, counted by their verdicts and outcome."""

    cases: Counter[tuple[tuple[tuple[str, str], ...], bool]] = field(default_factory=Counter)
    templates: set[str] = field(default_factory=set)

    @property
    def enough(self) -> bool:
        return self.cases.total() >= FEWEST_ROWS and len(self.templates) >= FEWEST_TEMPLATES

    def totals(self, plan: str, costs: Mapping[str, float]) -> tuple[int, int, float]:
        """Unsafe commits, safe commits and cost."""
        commits = Counter[bool]()
        cost = 0.0
        for (verdicts, unsafe), count in self.cases.items():
            played = play(plan, verdicts)
            commits[unsafe] += count * (played.decision == "commit")
            cost += count * played.cost(costs)
        return commits[True], commits[False], cost


class Training:
    """How each plan did in each cell, from which a table follows for any weights."""

    def __init__(self, scenarios: Sequence[Scenario], costs: Mapping[str, float]) -> None:
        cells: defaultdict[Cell, Support] = defaultdict(Support)
        cells_of = cache(Context.cells)
        for scenario in scenarios:
            for cell in cells_of(scenario.context):
                cells[cell].cases[scenario.verdicts, scenario.unsafe] += 1
                cells[cell].templates.add(scenario.template)
        self.cells = {cell: support for cell, support in cells.items() if support.enough}
        recorded = {name for scenario in scenarios for name, _ in scenario.verdicts}
        plans = [name for name, plan in PLANS.items() if mechanisms(plan) <= recorded]
        self._totals = {
            cell: {plan: support.totals(plan, costs) for plan in plans} for cell, support in self.cells.items()
        }

    def table(self, risk_weight: float, cost_weight: float) -> Table:
        """The weights are what an unsafe commit and a unit of cost are worth, in safe commits."""

        def best(totals: dict[str, tuple[int, int, float]]) -> str:
            losses = {plan: risk_weight * bad - good + cost_weight * cost for plan, (bad, good, cost) in totals.items()}
            return min(losses, key=losses.__getitem__)

        return {cell: best(totals) for cell, totals in self._totals.items()}
