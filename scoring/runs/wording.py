"""Figures and verdicts in words, the same on a page and in a terminal."""

from ingest.trace import Json

LEFT_OUT = {
    "without_task": "Traces that name no task, and so pair with nothing",
    "without_outcome": "Traces with no outcome",
    "unpaired_tasks": "Tasks that the other side lacks",
    "not_fully_checked": "Traces that were not fully checked for risks",
}
HEADLINES = {
    "higher": "B did better than A, by more than noise.",
    "lower": "B did worse than A, by more than noise.",
    "within noise": "The difference is within noise: these runs do not show that either is better.",
    "unknown": "One task is too few to tell a change from noise.",
}


def figure(value: float | None, scale: str) -> str:
    if value is None:
        return "–"
    if scale == "passes":
        return f"{_percent(value)}%"
    if scale == "dollars":
        return f"${_number(value)}"
    return _number(value)


def change(value: float | None, scale: str) -> str:
    """With its sign. A change in a percentage is in points."""
    if value is None:
        return "–"
    size = figure(abs(value), scale).removesuffix("%")
    if not value:
        return size
    return f"+{size}" if value > 0 else f"−{size}"


def difference(measure: Json) -> str:
    value = measure["difference"]["value"]
    unit = " points" if measure["scale"] == "passes" and value is not None else ""
    return change(value, measure["scale"]) + unit


def interval(measure: Json) -> str:
    low = measure["difference"]["low"]
    high = measure["difference"]["high"]
    if low is None:
        return ""
    return f"{change(low, measure['scale'])} to {change(high, measure['scale'])}"


def headline(comparison: Json) -> str:
    if not comparison["tasks"]:
        return "No task is on both sides, so nothing can be compared."
    outcome = comparison["measures"][0]
    if not outcome["tasks"]:
        return "No task has an outcome on both sides, so only risks, steps and cost are compared."
    return HEADLINES[outcome["verdict"]]


def left_out(comparison: Json) -> list[Json]:
    return [
        {"side": side.upper(), "reason": reason, **comparison[side][key]}
        for side in "ab"
        for key, reason in LEFT_OUT.items()
        if comparison[side][key]["count"]
    ]


def _percent(share: float) -> str:
    """A rare event is never rounded to never, nor a near certainty to always."""
    if 0 < share < 0.0005:
        return "<0.1"
    if 0.9995 <= share < 1:
        return ">99.9"
    return f"{100 * share:.1f}".removesuffix(".0")


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
