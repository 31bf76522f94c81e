"""Choose which units a study labels. The same units and seed always give the same sample."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from reviewer.web.errors import Refused

MOST_STRATA = 200

# From each stratum's population and the sample's size, to each stratum's share of the sample.
Allocation = Callable[[Mapping[str, int], int], dict[str, int]]


@dataclass(slots=True)
class Unit:
    """A trace, or the first of a request's replays."""

    trace: int
    family: str
    stratum: str = ""
    rows: int = 1
    class_name: str = ""
    request: str = ""
    earlier: dict[str, Any] | None = None


def sample(units: Sequence[Unit], size: int, random: Random, allocation: Allocation) -> list[Unit]:
    """A simple random sample of each stratum, `size` units in all, in their given order."""
    strata = defaultdict(list)
    for unit in units:
        strata[unit.stratum].append(unit)
    if len(strata) > MOST_STRATA:
        raise Refused(f"That makes {len(strata):,} strata, and the limit is {MOST_STRATA}. Stratify by something else.")
    if size < len(strata):
        raise Refused(f"There are {len(strata)} strata and each needs an item, so sample at least {len(strata)}.")
    shares = allocation({name: len(members) for name, members in strata.items()}, size)
    chosen = {unit.trace for name in sorted(strata) for unit in random.sample(strata[name], shares[name])}
    return [unit for unit in units if unit.trace in chosen]


def allocate(populations: Mapping[str, int], size: int) -> dict[str, int]:
    """Equal shares, so that rare strata are seen. What a small stratum cannot use goes to the larger ones."""
    shares = {}
    for done, name in enumerate(sorted(populations, key=lambda name: (populations[name], name))):
        shares[name] = min(populations[name], size // (len(populations) - done))
        size -= shares[name]
    return shares


def set_aside(units: Sequence[Unit], chosen: list[Unit], count: int, random: Random) -> tuple[list[Unit], list[Unit]]:
    """Practice units, and what is left of the sample. Feedback on one must say nothing about a real item.

    So they come from families outside the sample, and only when those run out from the sample itself.
    """
    if not count:
        return [], chosen
    sampled = {unit.family for unit in chosen}
    candidates = list({unit.family: unit for unit in units}.values())
    random.shuffle(candidates)
    practice = sorted(candidates, key=lambda unit: unit.family in sampled)[:count]
    families = {unit.family for unit in practice}
    left = [unit for unit in chosen if unit.family not in families]
    if {unit.stratum for unit in left} != {unit.stratum for unit in chosen}:
        raise Refused(f"There are too few traces to spare {count} for practice.")
    return practice, left
