"""All that the controller sees of a call."""

from dataclasses import dataclass, fields
from itertools import product

VALUES = {
    "guard": ("none", "partial", "full"),
    "health": ("healthy", "unhealthy"),
    "age": ("fresh", "ageing", "stale", "unknown"),
    "status": ("ok", "error", "unread"),
}
# For each way in which evidence can be poor, the values that are better.
BETTER = {
    "health": {"unhealthy": {"healthy"}},
    "age": {"ageing": {"fresh"}, "stale": {"fresh", "ageing"}, "unknown": {"fresh", "ageing"}},
    "status": {"error": {"ok"}, "unread": {"ok"}},
}
# From the finest level to the coarsest.
LEVELS = (
    ("tool", "guard", "health", "age", "status"),
    ("guard", "health", "age", "status"),
    ("guard", "health", "age"),
    ("guard", "health"),
    ("guard",),
    ("health",),
    (),
)

Cell = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Context:
    """What a deployment can observe. Its fields are closed sets, so it has no room for true state or a label."""

    tool: str
    guard: str
    health: str
    age: str
    status: str

    def __post_init__(self) -> None:
        for name, allowed in VALUES.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}")

    def is_no_better_than(self, other: "Context") -> bool:
        """In its evidence, for the same tool and guard."""
        return all(getattr(other, name) in and_better(name, {getattr(self, name)}) for name in BETTER)

    def cells(self) -> list[Cell]:
        """The cells of the table that hold it, finest first."""
        return [tuple((name, getattr(self, name)) for name in level) for level in LEVELS]


FEATURES = tuple(field.name for field in fields(Context))


def and_better(name: str, values: set[str]) -> set[str]:
    return values.union(*(BETTER.get(name, {}).get(value, ()) for value in values))


def every_evidence(tool: str, guard: str) -> list[Context]:
    """Each comes after all that are better. Only a read that succeeded can be healthy."""
    kinds = product(VALUES["health"], VALUES["age"], VALUES["status"])
    return [Context(tool, guard, *kind) for kind in kinds if kind[0] == "unhealthy" or kind[2] == "ok"]


def age_band(age_s: float | None, max_age_s: float | None) -> str:
    """Evidence is ageing in the second half of its allowed life."""
    if age_s is None or max_age_s is None:
        return "unknown"
    if age_s > max_age_s:
        return "stale"
    if age_s > max_age_s / 2:
        return "ageing"
    return "fresh"
