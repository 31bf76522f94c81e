"""Each earlier label against the class that the codebook computes."""

from collections import Counter
from collections.abc import Iterator

from ingest.trace import Json
from scoring.audit.campaign import Campaign, Request, commonest, grouped
from scoring.audit.census import in_class

MAX_SOURCES = 10
MAX_LABELS = 30
TIED = "(tied between replays)"
OTHERS = "(all others)"


def matrices(campaign: Campaign, names: list[str | None], factors: list[str]) -> Iterator[Json]:
    for source in commonest((source for row in campaign.rows for source in row.labels), MAX_SOURCES):
        yield _matrix(campaign, source, names, factors)


def flows(matrices: list[Json], names: list[str | None]) -> list[Json]:
    return [
        {"label": matrix["label"], "from": line["from"], "to": name, **cell}
        for matrix in matrices
        for line in matrix["lines"]
        for name, cell in zip(names, line["cells"], strict=True)
        if cell["requests"]
    ]


def _matrix(campaign: Campaign, source: str, names: list[str | None], factors: list[str]) -> Json:
    every_label = {request: _label(request, source) for request in campaign.requests}
    earlier = {request: label for request, label in every_label.items() if label}
    kept = commonest(earlier.values(), MAX_LABELS)
    by_label = grouped(earlier, lambda request: earlier[request] if earlier[request] in kept else OTHERS)
    classes = {name.casefold(): name for name in campaign.codebook.classes}
    lines = []
    for label, requests in sorted(by_label.items(), key=lambda each: (-len(each[1]), each[0])):
        by_class = grouped(requests, lambda request: request.class_name)
        title = f"{source}: {label}"
        same = classes.get(label.casefold())
        cells = [
            campaign.count_requests(f"{title}, and now {in_class(name)}", by_class.get(name, []))
            # A label that is not one of the codebook's classes can neither agree nor differ.
            | {"agrees": name == same if same and name else None}
            for name in names
        ]
        lines.append({"from": label, "all": campaign.count_requests(title, requests), "cells": cells})
    comparable = [each for each in earlier if each.class_name and earlier[each].casefold() in classes]
    moved = [each for each in comparable if classes[earlier[each].casefold()] != each.class_name]
    return {
        "label": source,
        "lines": lines,
        "unlabelled": campaign.count_requests(
            f"No label from {source}", (each for each in campaign.requests if each not in earlier)
        ),
        "comparable": len(comparable),
        "moved": campaign.count_requests(f"{source} differs from the codebook", moved),
        "inconsistent": campaign.count_requests(
            f"Replays that behaved alike, with different {source} labels",
            (each for each in earlier if not each.divergent and len(_labels(each, source)) > 1),
        ),
        "largest_move": _largest_move(campaign, source, earlier, moved),
        "follows_treatment": campaign.count_requests(
            f"Same behaviour, but {source} differs with the treatment", _follows_treatment(earlier, factors)
        ),
    }


def _labels(request: Request, source: str) -> Counter[str]:
    return Counter(row.labels[source] for row in request.rows if source in row.labels)


def _label(request: Request, source: str) -> str:
    """A request counts once, under the label that most of its replays got."""
    top = _labels(request, source).most_common(2)
    if len(top) == 2 and top[0][1] == top[1][1]:
        return TIED
    return top[0][0] if top else ""


def _largest_move(campaign: Campaign, source: str, earlier: dict[Request, str], moved: list[Request]) -> Json | None:
    if not moved:
        return None
    by_class = grouped(moved, lambda request: request.class_name or "")
    name = max(sorted(by_class), key=lambda name: len(by_class[name]))
    labels = sorted({earlier[request] for request in by_class[name]})
    count = campaign.count_requests(f"{source}: {' or '.join(labels)}, and now {name}", by_class[name])
    return {"from": labels, "to": name, "of": sum(label in labels for label in earlier.values()), **count}


def _follows_treatment(earlier: dict[Request, str], factors: list[str]) -> Iterator[Request]:
    """Requests of one block with the same calls and results, whose label changes only when the treatment does."""
    settled = (request for request in earlier if not request.divergent and earlier[request] != TIED)
    for alike in grouped(
        settled, lambda each: (each.first.block, each.first.exchange, each.first.invalid, each.class_name)
    ).values():
        pairs = {(request.first.values(factors), earlier[request]) for request in alike}
        if len({label for _, label in pairs}) > 1 and len(dict(pairs)) == len(pairs):
            yield from alike
