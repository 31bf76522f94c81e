"""What is wrong, or probably wrong, with a codebook."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from scoring.codebooks.cases import TooEntangled, cases
from scoring.codebooks.codebook import Codebook
from scoring.codebooks.errors import CodebookError
from scoring.codebooks.leaks import FORBIDDEN, describe, doubtful_paths, leaks
from scoring.codebooks.loading import parse
from scoring.codebooks.tables import header_lines


@dataclass(frozen=True)
class Problem:
    """An error stops a codebook from being saved, and a leak from being locked without an override."""

    level: Literal["error", "leak", "warning"]
    message: str
    line: int | None = None


def check(source: str) -> tuple[Codebook | None, list[Problem]]:
    try:
        codebook = parse(source)
    except CodebookError as error:
        return None, [Problem("error", str(error), error.line)]
    return codebook, problems(codebook)


def problems(codebook: Codebook, factor_paths: Collection[str] = ()) -> list[Problem]:
    lines = header_lines(codebook.source, "rules")
    leaky = [Problem("leak", str(leak), lines.get(leak.rule)) for leak in leaks(codebook, factor_paths)]
    return [*leaky, *_coverage(codebook, lines), *_doubts(codebook)]


def _coverage(codebook: Codebook, lines: dict[int, int]) -> Iterator[Problem]:
    try:
        reached = dict(cases(codebook.rules, {}, codebook.options))
    except TooEntangled:
        yield Problem("warning", "The rules are too entangled to check for gaps, or for rules that can never apply.")
        return
    for number, rule in enumerate(codebook.rules, 1):
        if number - 1 not in reached:
            message = (
                f"Rule {number} ({rule.class_name}) is unreachable: earlier rules take every case that it matches."
            )
            yield Problem("warning", message, lines.get(number))
    if None in reached:
        message = f"No rule covers {describe(reached[None])}, which would be UNRESOLVED."
        yield Problem("warning", f"{message} Add a rule for it, or end with when = {{}}.")


def _doubts(codebook: Codebook) -> Iterator[Problem]:
    spellings: dict[str, str] = {}
    for name in codebook.classes:
        other = spellings.setdefault(name.casefold(), name)
        if other != name:
            yield Problem("warning", f"{other} and {name} differ only in letter case, but count as two classes.")
    for path in codebook.shows:
        if what := FORBIDDEN.get(path.split(".")[0]):
            yield Problem("warning", f"shows names {path}, so reviewers will see {what}.")
    for path in doubtful_paths(codebook):
        yield Problem(
            "warning", f"A rule reads {path}, which is not behaviour. Be sure that it is no proxy for treatment."
        )
