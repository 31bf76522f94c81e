"""A policy's candidates as points: risk and cost, each against the share of calls that are completed."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ingest.trace import Json
from scoring.gate.policies.policy import Policy

LEFT, RIGHT, TOP, BOTTOM = 48, 500, 12, 212


class Tick(NamedTuple):
    at: int
    label: str


class Point(NamedTuple):
    """`top` is where its upper bound is."""

    x: int
    y: int
    top: int
    chosen: bool
    candidate: Json


@dataclass(frozen=True)
class Axis:
    start: int
    end: int
    largest: float
    percent: bool = True

    @property
    def step(self) -> float:
        """The smallest round step of which four reach the largest value."""
        steps = (digit * 10.0**power for power, digit in product(range(-2, 14), (1, 2, 2.5, 5)))
        return next(step for step in steps if 4 * step >= self.largest)

    def at(self, value: float) -> int:
        return round(self.start + (self.end - self.start) * value / (4 * self.step))

    @property
    def ticks(self) -> list[Tick]:
        values = [self.step * index for index in range(5)]
        return [Tick(self.at(value), f"{100 * value:g}%" if self.percent else f"{value:g}") for value in values]


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    points: list[Point]
    limit: Tick | None


def charts(policy: Policy) -> list[Chart]:
    return [
        _chart(policy, "Unsafe commits, with their upper bounds", "risk", "bound", "target"),
        _chart(policy, "Cost of checks per call", "cost", "cost", "budget"),
    ]


def _chart(policy: Policy, title: str, value: str, top: str, goal: str) -> Chart:
    candidates = policy.document["candidates"]
    limit = policy.document[goal]
    x = Axis(LEFT, RIGHT, max(each["coverage"] for each in candidates))
    y = Axis(BOTTOM, TOP, max(limit or 0, *(each[top] for each in candidates)), percent=value == "risk")
    points = [
        Point(x.at(each["coverage"]), y.at(each[value]), y.at(each[top]), each is policy.chosen, each)
        for each in candidates
    ]
    # The chosen one is drawn last, over any that share its place.
    points.sort(key=lambda point: point.chosen)
    return Chart(title, x, y, points, None if limit is None else Tick(y.at(limit), goal))
