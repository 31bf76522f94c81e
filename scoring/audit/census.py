"""How many observations there are, and how many of them are in each class."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from statistics import median

from ingest.trace import Json
from scoring.audit.campaign import Campaign, Request, Row, commonest, grouped
from scoring.audit.payloads import NOWHERE

MAX_VALUES = 20
MAX_CROSSED = 60
RESAMPLES = 1000
OTHERS = "(all others)"
NOT_SET = "(not set)"
REPLAYS = ((1, "1 row"), (4, "2–4 rows"), (9, "5–9 rows"), (49, "10–49 rows"), (float("inf"), "50 rows or more"))


def funnel(campaign: Campaign, factors: list[str]) -> Json:
    """A block compares treatments when its requests differ in one of `factors`."""
    rows = campaign.rows
    semantic, stimuli, tasks = (
        list({key(row): row for row in reversed(rows)}.values())
        for key in (lambda row: (row.stimulus, row.setting), lambda row: row.stimulus, lambda row: row.task)
    )
    blocks = grouped(campaign.requests, lambda request: request.first.block).values()
    contrasted = [block for block in blocks if len({each.first.values(factors) for each in block}) > 1]
    sizes = [len(request.rows) for request in campaign.requests] or [0]
    bands = grouped(campaign.requests, lambda each: next(name for most, name in REPLAYS if len(each.rows) <= most))
    return {
        "all": campaign.count("Every audited trace", rows),
        "semantic_requests": campaign.count("One trace for each semantic request", semantic),
        "stimuli": campaign.count("One trace for each stimulus", stimuli),
        "tasks": campaign.count("One trace for each task", tasks),
        "matched_blocks": campaign.count("One trace for each matched block", (block[0].first for block in blocks)),
        "contrasting_blocks": campaign.count(
            "One trace for each block that compares treatments", (block[0].first for block in contrasted)
        ),
        "models": len({row.model for row in rows}),
        "rows_per_request": {"least": min(sizes), "median": median(sizes), "most": max(sizes)},
        "multiplicities": [
            {"name": name, **campaign.count_requests(f"Requests of {name}", bands[name])}
            for _, name in REPLAYS
            if name in bands
        ],
    }


def classes(campaign: Campaign) -> list[Json]:
    """Every class of the codebook, even an empty one. The name is null for requests with no computed class."""
    by_class = grouped(campaign.requests, lambda request: request.class_name)
    names = [*campaign.codebook.classes, *[None] * (None in by_class)]
    stability = _stability(campaign.requests, names)

    def stimuli(name: str | None) -> Iterable[Row]:
        return {request.first.stimulus: request.first for request in by_class.get(name, [])}.values()

    return [
        {"name": name, **campaign.count_requests(in_class(name), by_class.get(name, [])), **stable}
        | {"stimuli": campaign.count(f"One trace for each stimulus with {in_class(name)}", stimuli(name))}
        for name, stable in zip(names, stability, strict=True)
    ]


def splits(campaign: Campaign, names: list[str | None], undelivered: list[str]) -> Iterator[Json]:
    """The census by each factor and by model. A request counts under every value that its rows carry."""
    several_models = len({row.model for row in campaign.rows}) > 1
    for factor in (each for each in campaign.factors if each not in campaign.hashes):
        value = _value_of(factor, any(factor in row.arrivals for row in campaign.rows))
        yield _split(campaign, factor, value, names) | {"undelivered": factor in undelivered}
        crossed = _with_model(value)
        if several_models and factor not in undelivered and len(set(map(crossed, campaign.rows))) <= MAX_CROSSED:
            yield _split(campaign, f"model and {factor}", crossed, names, MAX_CROSSED) | {"crossed": True}
    yield _split(campaign, "model", lambda row: row.model, names)


def in_class(name: str | None) -> str:
    return name or "No computed class"


def _value_of(factor: str, holds_text: bool) -> Callable[[Row], str]:
    def arrival(row: Row) -> str:
        place = row.arrivals.get(factor)
        if place == NOWHERE:
            return "assigned, but not found"
        return f"found in {place}" if place else named(row)

    def named(row: Row) -> str:
        return row.treatment.get(factor, NOT_SET)

    return arrival if holds_text else named


def _with_model(value: Callable[[Row], str]) -> Callable[[Row], str]:
    return lambda row: f"{row.model} · {value(row)}"


def _split(
    campaign: Campaign, by: str, value: Callable[[Row], str], names: list[str | None], limit: int = MAX_VALUES
) -> Json:
    kept = commonest(map(value, campaign.rows), limit)

    def value_or_others(row: Row) -> str:
        own = value(row)
        return own if own in kept else OTHERS

    by_value = grouped(campaign.rows, value_or_others)
    lines = []
    for own in sorted(by_value, key=lambda each: (each == OTHERS, each)):
        rows = by_value[own]
        where = f"{by}: {own}"
        by_class = grouped(rows, campaign.class_of)
        lines.append(
            {
                "value": own,
                "all": campaign.count(where, rows),
                "invalid": campaign.count(f"Invalid runs with {where}", (row for row in rows if row.invalid)),
                "cells": [campaign.count(f"{in_class(name)} with {where}", by_class.get(name, [])) for name in names],
            }
        )
    return {"by": by, "lines": lines}


def _stability(requests: list[Request], names: list[str | None]) -> list[Json]:
    """For each class, its count when tasks are drawn again with replacement, and when one is left out."""
    import numpy as np

    if not requests:
        return [{"resampled": None, "leave_one_out": None} for _ in names]
    # Tasks with the same counts are interchangeable, so the draws do not grow with the campaign.
    by_task = grouped(requests, lambda request: request.first.task).values()
    counted = (Counter(request.class_name for request in own) for own in by_task)
    kinds = sorted(Counter(tuple(counts[name] for name in names) for counts in counted).items())
    counts = np.array([kind for kind, _ in kinds])
    weights = np.array([weight for _, weight in kinds])
    draws = np.random.default_rng(0).multinomial(len(by_task), weights / len(by_task), RESAMPLES) @ counts
    low, high = np.quantile(draws, [0.025, 0.975], axis=0, method="nearest").tolist()
    totals = (weights @ counts).tolist()
    several = len(by_task) > 1
    return [
        {
            "resampled": [low[at], high[at]] if several else None,
            "leave_one_out": [totals[at] - int(column.max()), totals[at] - int(column.min())] if several else None,
        }
        for at, column in enumerate(counts.T)
    ]
