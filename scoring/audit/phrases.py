"""Numbers and lists in sentences."""

from collections.abc import Iterable

PLURALS = {"stimulus": "stimuli"}


def some(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else PLURALS.get(noun, noun + 's')}"


def listed(parts: Iterable[str], last: str = "and") -> str:
    *rest, final = parts
    return f"{', '.join(rest)} {last} {final}" if rest else final
