"""All that a study holds beside its traces, as the plain JSON that a bundle stores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ingest.trace import Json
from scoring.codebooks import Codebook

PERSON = "person"
IMPORTED = "imported"


@dataclass(slots=True)
class ItemResult:
    """An item with the latest label of each rater, and its latest adjudication."""

    item: Json
    seats: int
    deleted: bool = False
    people: dict[str, Json] = field(default_factory=dict)
    outside: dict[str, Json] = field(default_factory=dict)
    adjudication: Json | None = None

    @property
    def id(self) -> int:
        return self.item["item"]

    @property
    def codebook_class(self) -> str | None:
        return self.item["codebook_class"] or None

    @property
    def classes(self) -> dict[str, str]:
        return {name: label["class"] for name, label in self.people.items()}

    @property
    def disputed(self) -> bool:
        return len({label["class"] for label in self.people.values()}) > 1

    @property
    def unsettled(self) -> bool:
        return self.disputed and not self.adjudication and not self.deleted

    @property
    def consensus(self) -> str | None:
        """The adjudicated class, else the one that every seat gave."""
        if self.adjudication:
            return self.adjudication["class"]
        return None if self.disputed or len(self.people) < self.seats else next(iter(self.classes.values()))

    @property
    def deciding(self) -> dict[str, Json]:
        """The labels that say what people think of it, by their author: the adjudication, or else the reviewers'."""
        if self.adjudication:
            return {self.adjudication["adjudicator"]: self.adjudication}
        return self.people

    @property
    def differs_from_codebook(self) -> bool:
        return bool(self.consensus and self.codebook_class) and self.consensus != self.codebook_class

    @property
    def others(self) -> dict[str, str]:
        """The classes that the consensus is compared with, by source."""
        others = {"codebook": self.codebook_class} if self.codebook_class else {}
        others |= {source: label["class"] for source, label in self.outside.items()}
        return others | {f"{source} (in the trace)": name for source, name in self.item["earlier"].items()}


@dataclass
class StudyRecord:
    """`labels` and `adjudications` hold every revision, oldest first."""

    study: Json
    codebook: Codebook
    pool: list[Json]
    items: list[Json]
    labels: list[Json]
    adjudications: list[Json]
    # Items whose trace was deleted. They stay in the figures, so that deleting cannot remove a disagreement.
    deleted: set[int] = field(default_factory=set)
    # Imports that a lead withdrew. Their labels stay in `labels`, and count for nothing.
    withdrawn: set[int] = field(default_factory=set)

    @property
    def single_rated(self) -> bool:
        return self.study["seats"] == 1

    @cached_property
    def results(self) -> list[ItemResult]:
        """Without the practice items."""
        seats = self.study["seats"]
        results = {item["item"]: ItemResult(item, seats, item["item"] in self.deleted) for item in self.items}
        for label in self.labels:
            if label["origin"] == PERSON:
                results[label["item"]].people[label["reviewer"]] = label
            elif label["origin"] != IMPORTED or import_of(label) not in self.withdrawn:
                results[label["item"]].outside[f"{label['reviewer']} ({label['origin']})"] = label
        for adjudication in self.adjudications:
            results[adjudication["item"]].adjudication = adjudication
        return [result for result in results.values() if not result.item["practice"]]

    @property
    def with_traces(self) -> list[ItemResult]:
        return [result for result in self.results if not result.deleted]

    def reviews(self) -> Iterator[Json]:
        """The `review` that an export adds to each item's trace."""
        for result in self.with_traces:
            labels = [*result.people.values(), *result.outside.values()]
            item = result.item
            yield {
                "item": result.id,
                "consensus": result.consensus,
                "codebook_class": result.codebook_class,
                "codebook_sha256": self.codebook.sha256,
                "single_rated": self.single_rated,
                "rows": item["rows"],
                "stratum": item["stratum"],
                "weight": item["weight"],
                "labels": [_for_export(label) for label in labels],
                "adjudication": result.adjudication and _for_export(result.adjudication),
            }


def import_of(label: Json) -> int:
    """The import that brought a label. Those that were not numbered count as one, with the number zero."""
    return label.get("import", 0)


def _for_export(record: Json) -> Json:
    internal = ("item", "import", "note_sha256", "reason_sha256")
    return {key: value for key, value in record.items() if key not in internal}
