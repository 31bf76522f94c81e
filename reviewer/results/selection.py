"""Which matrices and which items the results page shows. All of it is in the URL."""

from collections.abc import Mapping
from functools import cached_property

from scoring.results.figures import Figures
from scoring.results.matrix import Matrix
from scoring.results.record import ItemResult


class Selection:
    def __init__(self, figures: Figures, query: Mapping[str, str]) -> None:
        self.figures = figures
        self.query = query
        self.question = figures.codebook.asked.get(query.get("on", ""))

    @cached_property
    def between(self) -> Matrix | None:
        pairs = {" ".join(pair): pair for pair in self.figures.pairs}
        pair = pairs.get(self.query.get("pair", "")) or next(iter(pairs.values()), None)
        return self.figures.between(*pair, self.question) if pair else None

    @cached_property
    def against(self) -> Matrix | None:
        sources = self.figures.sources
        asked = self.query.get("source", "")
        if not sources:
            return None
        return self.figures.against(asked if asked in sources else sources[0])

    @cached_property
    def matrix(self) -> Matrix | None:
        """The one whose cell is listed, if any."""
        return {"between": self.between, "against": self.against}.get(self.query.get("show", ""))

    @cached_property
    def lists(self) -> list[tuple[str, str, list[ItemResult]]]:
        results = self.figures.results
        lists = [
            ("disagreements", "Reviewers disagree", [each for each in results if each.disputed]),
            ("mismatches", "Differs from the codebook", [each for each in results if each.differs_from_codebook]),
            ("all", "All items", results),
        ]
        return lists[1:] if self.figures.record.single_rated else lists

    @cached_property
    def show(self) -> str:
        if self.matrix or self.query.get("show") in [name for name, _, _ in self.lists]:
            return self.query["show"]
        return next((name for name, _, results in self.lists if results), "all")

    @property
    def results(self) -> list[ItemResult]:
        if self.matrix:
            return self.matrix.items(self.query.get("row", ""), self.query.get("column", ""))
        return next(results for name, _, results in self.lists if name == self.show)
