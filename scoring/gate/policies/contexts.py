"""All that the controller sees of a call."""

from dataclasses import dataclass, fields

VALUES = {
    "guard": ("none", "partial", "full"),
    "health": ("healthy", "unhealthy"),
    "age": ("fresh", "ageing", "stale", "unknown"),
    "status": ("ok", "error", "unread"),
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

    def cells(self) -> list[Cell]:
        """The cells of the table that hold it, finest first."""
        return [tuple((name, getattr(self, name)) for name in level) for level in LEVELS]


FEATURES = tuple(field.name for field in fields(Context))


def age_band(age_s: float | None, max_age_s: float | None) -> str:
    """Evidence is ageing in the second half of its allowed life."""
    if age_s is None or max_age_s is None:
        return "unknown"
    if age_s > max_age_s:
        return "stale"
    if age_s > max_age_s / 2:
        return "ageing"
    return "fresh"
