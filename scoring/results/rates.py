"""A study's rates: a machine's, the people's, and the machine's as corrected by the people's."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property

from ingest.trace import Json
from scoring.results.claims import Claim, Reading, claims, read
from scoring.results.record import ItemResult, StudyRecord
from scoring.stats import rates
from scoring.stats.rates import Labelled, Said


@dataclass
class Tally:
    """What one source said of a study's population. With the labels, it is all that the rates are computed from.

    `cells` and `items` refer to `readings` by position. A unit that neither holds got no answer.
    """

    source: str = ""
    title: str = ""
    readings: list[Reading] = field(default_factory=list)
    # Each stratum's hash, with a reading and how many units had it. None if only the items were read.
    cells: list[tuple[str, int, int]] | None = None
    # Each item, with its reading.
    items: list[tuple[int, int]] = field(default_factory=list)
    # For an earlier grader's labels: each `value`, its `meaning` and how many `units` have it.
    mapping: list[Json] = field(default_factory=list)
    # The items whose disagreements were read before the judge's question was revised.
    tuned: list[int] = field(default_factory=list)
    # Whether that happened in this very study, so that the judge fits the sample better than the population.
    fitted: bool = False


class Rates:
    def __init__(self, record: StudyRecord, tally: Tally) -> None:
        self.record = record
        self.tally = tally
        self.claims = claims(record.codebook)
        self.said = {item: tally.readings[at] for item, at in tally.items}
        self.labelled = [result for result in record.results if result.deciding]
        self.tuned = {result.id for result in self.labelled} & set(tally.tuned)

    def as_json(self) -> Json:
        return {
            "source": self.tally.source,
            "population": self.population,
            "labelled": len(self.labelled) - len(self.tuned),
            "tuned": len(self.tuned),
            "unanswered": self.unanswered,
            "mapping": self.tally.mapping,
            "rates": self.rows,
        }

    def for_bundle(self) -> Json:
        return {"tally": asdict(self.tally), "figures": self.as_json()}

    @cached_property
    def rows(self) -> list[Json]:
        return [self._row(claim) for claim in self.claims]

    @cached_property
    def shown(self) -> list[tuple[Claim, Json]]:
        """The rows of a table. Until somebody has answered, it has none."""
        rows = zip(self.claims, self.rows, strict=True)
        known = [(claim, row) for claim, row in rows if row["people"] or row["source_share"] is not None]
        return [(claim, row) for claim, row in known if not claim.mirrors_another]

    @cached_property
    def strata(self) -> dict[str, int]:
        """How many units each stratum has."""
        sizes: defaultdict[str, float] = defaultdict(float)
        for result in self.record.results:
            sizes[_stratum(result)] += result.item["weight"]
        return {stratum: round(size) for stratum, size in sizes.items()}

    @property
    def population(self) -> int:
        return sum(self.strata.values())

    @property
    def unlabelled_strata(self) -> int:
        return len(self.strata.keys() - set(map(_stratum, self.labelled)))

    @property
    def unanswered(self) -> int:
        answered = sum(units for _, at, units in self._cells if self.tally.readings[at])
        return self.population - round(answered)

    @property
    def fits_the_design(self) -> bool:
        """No stratum has more answers than units, and each item's answer is among those counted."""
        if self.tally.cells is None:
            return True
        counted: Counter[tuple[str, int]] = Counter()
        answered: Counter[str] = Counter()
        for stratum, at, units in self.tally.cells:
            counted[stratum, at] += units
            answered[stratum] += units
        strata = {result.id: _stratum(result) for result in self.record.results}
        sampled = Counter((strata[item], at) for item, at in self.tally.items)
        return sampled <= counted and answered <= Counter(self.strata)

    @property
    def corrects(self) -> bool:
        """A source can sharpen the people's rate only if it answered outside the sample, and as well there."""
        return self.tally.cells is not None and not self.tally.fitted

    @cached_property
    def votes(self) -> dict[int, dict[str, float]]:
        """For each labelled item, the share of its people who hold each claim, if any of them could decide it."""
        shared: Callable[..., dict[str, float]] = cache(dict)  # few items differ in their votes
        return {result.id: shared(tuple(self._votes(result).items())) for result in self.labelled}

    def disagreements(self) -> list[tuple[ItemResult, list[Claim]]]:
        """Each item with the claims on which its people, all of one mind, contradict the source."""
        found = []
        for result in self.labelled:
            said = self.said.get(result.id, {})
            votes = self.votes[result.id]
            names = {name for name, holds in said.items() if votes.get(name) == 1 - holds}
            opposed = [claim for claim in self.claims if claim.name in names]
            if opposed:
                found.append((result, opposed))
        return found

    def _votes(self, result: ItemResult) -> dict[str, float]:
        given = [read(self.claims, label["class"], label["answers"]) for label in result.deciding.values()]
        if all(each == given[0] for each in given):
            return dict(given[0])
        decided = {name for reading in given for name in reading}
        return {name: sum(reading.get(name, False) for reading in given) / len(given) for name in decided}

    @cached_property
    def _cells(self) -> list[tuple[str, int, float]]:
        if self.tally.cells is not None:
            return list(self.tally.cells)
        reading_of = dict(self.tally.items)
        answered = [result for result in self.record.results if result.id in reading_of]
        return [(_stratum(result), reading_of[result.id], result.item["weight"]) for result in answered]

    def _population(self, name: str) -> dict[tuple[str, Said], float]:
        counts: defaultdict[tuple[str, Said], float] = defaultdict(float)
        for stratum, at, units in self._cells:
            said = self.tally.readings[at].get(name)
            if said is not None:
                counts[stratum, said] += units
        for stratum, size in self.strata.items():
            counts[stratum, None] = max(size - counts[stratum, True] - counts[stratum, False], 0)
        return counts

    def _row(self, claim: Claim) -> Json:
        name = claim.name
        population = self._population(name)
        share = rates.machine_share(population)
        row: Json = {"name": name, "source_share": share}
        row |= dict.fromkeys(("precision", "recall", "people", "corrected"))
        sample = {result.id: self._labelled(result, name) for result in self.labelled}
        labels = list(sample.values())
        if all(each.votes is None for each in labels):
            return row
        row["people"] = row["corrected"] = rates.people_rate(population, labels)._asdict()
        if share is None:
            return row
        # A tuned item keeps its place in the weights, and has no say.
        test = [each._replace(votes=None) if item in self.tuned else each for item, each in sample.items()]
        row["precision"], row["recall"] = rates.precision_and_recall(population, test)
        if self.corrects:
            row["corrected"] = rates.corrected_rate(population, labels)._asdict()
        return row

    def _labelled(self, result: ItemResult, name: str) -> Labelled:
        said = self.said.get(result.id, {}).get(name)
        return Labelled(_stratum(result), said, self.votes[result.id].get(name), result.item["cluster"] or result.id)


def _stratum(result: ItemResult) -> str:
    return result.item["stratum_sha256"]
