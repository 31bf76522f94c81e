"""A study's imports of labels, as its record and its log have them."""

from dataclasses import dataclass, field
from datetime import datetime

from reviewer.models import Label, Study
from reviewer.results.latest import figures_of
from scoring.results.record import import_of


@dataclass
class PastImport:
    number: int
    at: datetime | None
    withdrawn: bool
    labels: int = 0
    raters: list[str] = field(default_factory=list)


def past_imports(study: Study) -> list[PastImport]:
    """The newest first."""
    record = figures_of(study).record
    entries = study.log.filter(kind="imported").values_list("number", "at")
    times = {number: datetime.fromisoformat(at) for number, at in entries}
    found: dict[int, PastImport] = {}
    for label in record.labels:
        if label["origin"] != Label.Origin.IMPORTED:
            continue
        number = import_of(label)
        if number not in found:
            found[number] = PastImport(number, times.get(number), number in record.withdrawn)
        found[number].labels += 1
        if label["reviewer"] not in found[number].raters:
            found[number].raters.append(label["reviewer"])
    return [found[number] for number in sorted(found, reverse=True)]
