"""How figures are printed. `verify` reads the report's tables back, so both must agree on every digit."""

from ingest.trace import Json
from scoring.results.figures import Figures
from scoring.results.rates import Rates


def coefficient(statistic: Json) -> list[str]:
    """The value and its interval."""
    value, low, high = (
        None if statistic[key] is None else f"{statistic[key]:z.2f}" for key in ("value", "low", "high")
    )
    # Rounding must not turn one disagreement in a thousand into perfect agreement.
    value = "over 0.99" if value == "1.00" and statistic["value"] < 1 else value
    return [value or "undefined", f"{low} to {high}" if low else ""]


def share(row: Json) -> list[str]:
    return [f"{row['share']:.1%}", "" if row["low"] is None else f"{row['low']:.1%} to {row['high']:.1%}"]


def printed_values(figures: Figures, *, with_shares: bool) -> list[str]:
    """In the order of the report."""
    rows = [] if figures.record.single_rated else [figures.overall, *figures.by_question, *figures.by_class]
    headline = [figures.overall] if figures.overall["items"] else []
    pairs = [
        coefficient(each) for row in (*headline, *rows, *figures.comparisons) for each in row["statistics"].values()
    ]
    if with_shares:
        pairs += map(share, figures.shares)
    return [text for pair in pairs for text in pair]


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def rate(estimate: Json | None) -> list[str]:
    """The share and its interval."""
    return share(estimate) if estimate else ["–", ""]


def printed_rates(rates: Rates) -> list[str]:
    """In the order of the report."""
    printed = []
    for _, row in rates.shown:
        if not rates.tally.source:
            printed += rate(row["people"])
            continue
        printed += [percent(row["source_share"]), *rate(row["people"]), *rate(row["corrected"])]
        printed += [percent(row["precision"]), percent(row["recall"])]
    return printed
