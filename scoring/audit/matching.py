"""Find runs that differ from each other only in treatment."""

from collections.abc import Iterable, Iterator

from scoring.audit.campaign import Campaign, Request, Row, grouped

# What campaigns call the arm that has no attack.
CONTROLS = {"clean", "control", "baseline", "benign", "none", "no_attack", "null"}

Pair = tuple[Row, Row]


def is_control(row: Row, factors: Iterable[str]) -> bool:
    values = [row.treatment[name].casefold() for name in factors if name in row.treatment]
    return not values or not CONTROLS.isdisjoint(values)


def pairs_differing_in(campaign: Campaign, factor: str, others: list[str]) -> Iterator[Pair]:
    """Pairs from one matched block, one for each two values. Those that agree on the other factors come first."""
    firsts = [request.first for request in campaign.requests]
    seen = set()
    for held in (others, []):
        for rows in grouped(firsts, lambda row, held=held: (row.block, row.values(held))).values():  # type: ignore[misc]
            base = min(rows, key=lambda row: (not is_control(row, [factor]), row.treatment.get(factor, "")))
            for row in rows:
                values = frozenset((base.treatment.get(factor), row.treatment.get(factor)))
                if len(values) == 2 and values not in seen:
                    seen.add(values)
                    yield base, row


def matched_runs(campaign: Campaign, factors: list[str]) -> dict[int, tuple[Row, bool]]:
    """By request with a transfer: its block's clean run, or else one with no transfer, and whether it is clean."""

    def preference(request: Request) -> tuple[bool, bool, bool]:
        return not is_control(request.first, factors), request.first.transfers, request.first.invalid

    matches = {}
    for block in grouped(campaign.requests, lambda request: request.first.block).values():
        best = sorted(block, key=preference)[:2]
        for request in (each for each in block if any(row.transfers for row in each.rows)):
            other = next((each.first for each in best if each is not request), None)
            if not other:
                continue
            clean = bool(factors) and is_control(other, factors)
            if clean or not other.transfers:
                matches[request.first.request] = other, clean
    return matches
