"""Where a rate and its interval stand on a chart."""

from typing import NamedTuple

from ingest.trace import Json


class Axis(NamedTuple):
    low: float
    high: float

    def places(self, rate: Json, *, upwards: bool = False) -> dict[str, str]:
        """Of the value and each end of its interval, as SVG takes them."""
        places = {}
        for name in ("value", "low", "high"):
            number = rate["value"] if rate[name] is None else rate[name]
            share = (number - self.low) / (self.high - self.low)
            places[name] = f"{1 - share if upwards else share:.1%}"
        return places


def axis_for(rates: list[Json]) -> Axis:
    """It always holds 0, and all of 0 to 1 when the rates lie between."""
    numbers = [rate[name] for rate in rates for name in ("value", "low", "high") if rate[name] is not None]
    return Axis(min([0, *numbers]), max([1, *numbers]))


def over_time(figures: Json) -> list[Json]:
    """A chart for each measure that some period has."""
    titles = {"outcome": outcome_title(figures["scale"]), "flagged": "Flagged"}
    charts = []
    for name, title in titles.items():
        rates = [period[name] for period in figures["periods"]]
        if not any(rate["of"] for rate in rates):
            continue
        axis = axis_for(rates)
        points = [_point(period, name, axis) for period in figures["periods"]]
        scale = figures["scale"] if name == "outcome" else "passes"
        charts.append({"name": name, "title": title, "scale": scale, "axis": axis, "points": points})
    return charts


def outcome_title(scale: str) -> str:
    return "Passed" if scale == "passes" else "Mean outcome"


def _point(period: Json, name: str, axis: Axis) -> Json:
    rate = period[name]
    places = axis.places(rate, upwards=True) if rate["of"] else None
    return {"label": period["label"], "query": period["query"], "rate": rate, "places": places}
