"""The context table: a plan for each kind of call, from the finest cell that has enough training scenarios."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import product
from operator import and_
from typing import NamedTuple

from scoring.gate.policies.contexts import VALUES, Cell, Context, every_evidence
from scoring.gate.policies.plans import COSTS, DEFER, GUARD, PLANS, VERDICTS, Run, mechanisms, run
from scoring.gate.policies.scenarios import Scenario

FEWEST_ROWS = 24
FEWEST_TEMPLATES = 3

Table = Mapping[Cell, str]
# No tool has this name, so its contexts reach the cells that all tools share.
ANY_TOOL = ""
EVIDENCE = every_evidence(ANY_TOOL, "none")
# For each kind of evidence, the places of those that are better.
ABOVE = [
    [at for at, other in enumerate(EVIDENCE) if each != other and each.is_no_better_than(other)] for each in EVIDENCE
]


class Weights(NamedTuple):
    """What an unsafe commit, a unit of the checks' cost and a deferral are worth, in safe commits."""

    risk: float
    cost: float
    deferral: float


class Means(NamedTuple):
    """What a plan did to the average scenario of a cell."""

    unsafe: float
    safe: float
    cost: float
    deferred: float

    def loss(self, weights: Weights) -> float:
        return weights.risk * self.unsafe - self.safe + weights.cost * self.cost + weights.deferral * self.deferred


@cache
def play(plan: str, verdicts: tuple[tuple[str, str], ...]) -> Run:
    return run(PLANS[plan], dict(verdicts))


@cache
def commits_on(plan: str, guarded: bool) -> int:
    """One bit for each way in which the mechanisms can answer. A laxer plan has more of them set."""
    asked = [name for name in COSTS if guarded or name != GUARD]
    answers = (tuple(zip(asked, verdicts, strict=True)) for verdicts in product(VERDICTS, repeat=len(asked)))
    return sum(1 << at for at, verdicts in enumerate(answers) if play(plan, verdicts).decision == "commit")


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

    def means(self, plan: str, costs: Mapping[str, float]) -> Means:
        ends = Counter[tuple[str, bool]]()
        asked = Counter[str]()
        for (verdicts, unsafe), count in self.cases.items():
            played = play(plan, verdicts)
            ends[played.decision, unsafe] += count
            asked.update(dict.fromkeys(played.asked, count))
        cost = sum(costs[name] * asked[name] for name in COSTS)
        totals = (ends["commit", True], ends["commit", False], cost, ends["defer", True] + ends["defer", False])
        return Means(*(total / self.cases.total() for total in totals))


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
        self._sizes = {cell: support.cases.total() for cell, support in cells.items()}
        recorded = {name for scenario in scenarios for name, _ in scenario.verdicts}
        self._plans = [name for name, plan in PLANS.items() if mechanisms(plan) <= recorded]
        self._means = {
            cell: {plan: support.means(plan, costs) for plan in self._plans} for cell, support in self.cells.items()
        }
        self._tools = sorted({value for cell in self.cells for name, value in cell if name == "tool"})

    def nearest(self, cell: Cell) -> Cell:
        """The finest cell with enough scenarios that holds this row of a table."""
        context = Context(**{"tool": ANY_TOOL, **dict(cell)})
        return next(each for each in context.cells() if each in self.cells)

    def table(self, weights: Weights) -> Table:
        """A row for each guard and kind of evidence, and one for a tool where its own scenarios say otherwise."""
        table: dict[Cell, str] = {}
        for tool, guard in product([ANY_TOOL, *self._tools], VALUES["guard"]):
            contexts = every_evidence(tool, guard)
            rows = [context.cells()[0 if tool else 1] for context in contexts]
            if tool and self.cells.keys().isdisjoint(rows):
                continue
            for context, row, plan in zip(contexts, rows, self._ordered_plans(rows, guard, weights), strict=True):
                if not tool or plan != look_up(table, context):
                    table[row] = plan
        return table

    def _ordered_plans(self, rows: list[Cell], guard: str, weights: Weights) -> list[str]:
        """Worse evidence never commits on verdicts that would stop better evidence.

        Each row takes its best plan within what the rows above it allow. The first limits all, so each is tried there.
        """
        commits = {plan: commits_on(plan, guard != "none") for plan in self._plans}
        means = [self._means[self.nearest(row)] for row in rows]
        losses = [{plan: each.loss(weights) for plan, each in by_plan.items()} for by_plan in means]
        best_first = [sorted(loss, key=loss.__getitem__) for loss in losses]

        def starting_with(first: str) -> list[str]:
            plans = [first]
            for ranked, above in zip(best_first[1:], ABOVE[1:], strict=True):
                allowed = reduce(and_, (commits[plans[at]] for at in above))
                plans.append(next(plan for plan in ranked if not commits[plan] & ~allowed))
            return plans

        def total_loss(plans: list[str]) -> float:
            return sum(self._sizes.get(row, 0) * losses[at][plans[at]] for at, row in enumerate(rows))

        return min(map(starting_with, best_first[0]), key=total_loss)
