"""Every figure that a study reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from operator import itemgetter
from typing import Any

from ingest.trace import Json
from scoring.codebooks import UNRESOLVED, Kind, Predicate, in_words
from scoring.results.matrix import Matrix
from scoring.results.record import ItemResult, StudyRecord
from scoring.stats.agreement import COEFFICIENTS, Ratings, Statistic
from scoring.stats.intervals import Stratum, stratified_share

SINGLE_RATED = "Each item has one label, so there is no agreement to measure."
OTHER_WORDS = "This source uses none of the codebook's classes, so only its matrix can be read."


class Figures:
    """Each part is computed when it is first read. Agreement is on the reviewers' own labels alone."""

    def __init__(self, record: StudyRecord) -> None:
        self.record = record
        self.codebook = record.codebook
        self.results = record.results

    def as_json(self) -> Json:
        parts = ("counts", "overall", "by_class", "by_question", "shares", "comparisons")
        return {part: getattr(self, part) for part in parts}

    @cached_property
    def counts(self) -> Json:
        tests = ("consensus", "disputed", "unsettled", "adjudication", "differs_from_codebook", "deleted")
        counts = {test: sum(bool(getattr(result, test)) for result in self.results) for test in tests}
        return {"items": len(self.results), "labels": sum(len(result.people) for result in self.results), **counts}

    @cached_property
    def incomplete(self) -> int:
        """How many items lack a label."""
        return sum(len(result.people) < result.seats for result in self.results)

    @cached_property
    def overall(self) -> Json:
        return self._measure("Class", self._offered, itemgetter(0))

    @cached_property
    def by_class(self) -> list[Json]:
        """Each class that was given, against all the others."""
        given = {name for result in self.results for name in result.classes.values()}
        names = [name for name in self.codebook.classes if name in given]
        return [self._measure(name, (True, False), _is_class(name)) for name in names]

    @cached_property
    def by_question(self) -> list[Json]:
        return [each for at, asked in enumerate(self.codebook.predicates, 1) for each in self._measures(asked, at)]

    @cached_property
    def shares(self) -> list[Json]:
        """Each consensus class, or None for no consensus, with its share of all that the sample was drawn from."""
        strata: defaultdict[str, list[ItemResult]] = defaultdict(list)
        for result in self.results:
            strata[result.item["stratum_sha256"]].append(result)
        tallies = [(Counter(each.consensus for each in rows), rows[0].item["weight"]) for rows in strata.values()]
        found = Counter(result.consensus for result in self.results)
        shares = []
        for name in (*self.codebook.classes, None):
            if found[name] or name in self._offered:
                sampled = [Stratum(tally[name], tally.total(), tally.total() * weight) for tally, weight in tallies]
                share, interval = stratified_share(sampled) if sampled else (0.0, None)
                low, high = interval if interval and self.sampled else (None, None)
                shares.append({"class": name, "items": found[name], "share": share, "low": low, "high": high})
        return shares

    @property
    def population(self) -> int:
        """How many units the items stand for."""
        return round(sum(result.item["weight"] for result in self.results))

    @cached_property
    def sampled(self) -> bool:
        return any(result.item["weight"] != 1 for result in self.results)

    @cached_property
    def sources(self) -> list[str]:
        found = {source for result in self.results for source in result.others}
        return sorted(found, key=lambda source: (source != "codebook", source))

    @cached_property
    def comparisons(self) -> list[Json]:
        """The consensus against the codebook, and against each source of earlier, imported or model labels."""
        return [self._comparison(source) for source in self.sources]

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Pairs of reviewers, those who share the most items first."""
        shared = Counter(pair for result in self.results for pair in combinations(sorted(result.people), 2))
        return [pair for pair, _ in shared.most_common()]

    def matrices(self, most_pairs: int) -> list[Matrix]:
        return [*(self.between(*pair) for pair in self.pairs[:most_pairs]), *map(self.against, self.sources)]

    def between(self, first: str, second: str, question: Predicate | None = None) -> Matrix:
        both = [result for result in self.results if first in result.people and second in result.people]
        if not question:
            cells = ((result, result.classes[first], result.classes[second]) for result in both)
            return Matrix(first, second, cells, self.codebook.classes)

        def answer(result: ItemResult, name: str) -> str:
            return in_words(result.people[name]["answers"][question.id])

        cells = ((result, answer(result, first), answer(result, second)) for result in both)
        return Matrix(first, second, cells, [choice.label for choice in question.choices])

    def against(self, source: str) -> Matrix:
        cells = ((each, each.consensus, each.others[source]) for each in self._settled(source) if each.consensus)
        return Matrix("consensus", source, cells, self.codebook.classes)

    def _settled(self, source: str) -> list[ItemResult]:
        return [result for result in self.results if result.consensus and source in result.others]

    def _comparison(self, source: str) -> Json:
        both = self._settled(source)
        pairs = [{0: result.consensus, 1: result.others[source]} for result in both]
        if not both or {pair[1] for pair in pairs}.isdisjoint(self.codebook.classes):
            return _undefined(source, len(both), OTHER_WORDS if both else "None of its items has a consensus.")
        return _row(source, len(both), Ratings(pairs, _clusters(both)).agreement(self._offered))

    @cached_property
    def _offered(self) -> list[str]:
        return [name for name in self.codebook.classes if name != UNRESOLVED]

    @cached_property
    def _ratings(self) -> Ratings:
        """A rating is a class, followed by the answer to each question."""
        asked = [predicate.id for predicate in self.codebook.predicates]

        def rating(label: Json) -> Hashable:
            answers = map(label["answers"].get, asked)
            return label["class"], *[tuple(answer) if isinstance(answer, list) else answer for answer in answers]

        items = ({name: rating(label) for name, label in result.people.items()} for result in self.results)
        return Ratings(items, _clusters(self.results))

    def _measures(self, asked: Predicate, at: int) -> Iterator[Json]:
        several = asked.kind is Kind.SEVERAL
        ordinal = asked.kind is Kind.ORDINAL
        yield self._measure(asked.question, () if several else asked.options, itemgetter(at), ordinal) | {
            "id": asked.id
        }
        for option in asked.options if several else ():
            yield self._measure(f"… {option}", (True, False), _chose(at, option)) | {"id": asked.id}

    def _measure(
        self, name: str, categories: Sequence[Hashable], read: Callable[[Any], Hashable], ordinal: bool = False
    ) -> Json:
        if self.record.single_rated:
            return _undefined(name, 0, SINGLE_RATED)
        return _row(name, self._ratings.items, self._ratings.agreement(categories, read=read, ordinal=ordinal))


def _is_class(name: str) -> Callable[[Any], Hashable]:
    return lambda rating: rating[0] == name


def _chose(at: int, option: Hashable) -> Callable[[Any], Hashable]:
    return lambda rating: None if rating[at] is None else option in rating[at]


def _clusters(results: Sequence[ItemResult]) -> list[Hashable]:
    return [result.item["cluster"] or result.id for result in results]


def _row(name: str, items: int, statistics: dict[str, Statistic]) -> Json:
    return {"name": name, "items": items, "statistics": {key: each._asdict() for key, each in statistics.items()}}


def _undefined(name: str, items: int, why: str) -> Json:
    return _row(name, items, dict.fromkeys(COEFFICIENTS, Statistic(None, why=why)))
