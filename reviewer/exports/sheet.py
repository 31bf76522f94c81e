"""A study's reviews as the columns of a spreadsheet. A numbered group of columns is one rater throughout."""

from ingest.trace import Json
from reviewer.models import Label, Study
from reviewer.models.results import OutsideLabel
from reviewer.studies.records import withdrawn_imports
from scoring.codebooks import in_words

ITEM_COLUMNS = ("item", "codebook_class", "single_rated", "stratum", "weight")


class StudySheet:
    def __init__(self, study: Study) -> None:
        self.answers = [f"answer_{predicate.id}" for predicate in study.codebook.parsed.predicates]
        # The column for each part of a label, by the label's origin and rater.
        self.groups: dict[tuple[str, str], dict[str, str]] = {}
        self.columns = list(ITEM_COLUMNS)
        people = _people(study)
        for number in range(1, max(len(people), study.seats) + 1):
            self.columns += (f"{part}_{number}" for part in ("reviewer", "class", *self.answers, "note"))
        self.columns += ["adjudicator", "reason", *(f"adjudicator_{part}" for part in ("class", *self.answers))]
        for number, name in enumerate(people, 1):
            self.groups[Label.Origin.PERSON, name] = self._group("", number)
            self.columns.append(f"cited_steps_{number}")
        for origin in (Label.Origin.IMPORTED, Label.Origin.MODEL):
            for number, name in enumerate(_outside_raters(study, origin), 1):
                group = self._group(f"{origin}_", number) | {"reviewer": f"{origin}_rater_{number}"}
                self.groups[origin, name] = group
                self.columns += group.values()

    def cells(self, review: Json) -> Json:
        cells = dict(review)
        for label in review["labels"]:
            parts = _parts(label)
            # A rater who joined after the header was sent has no columns.
            group = self.groups.get((label["origin"], label["reviewer"]), {})
            cells |= {column: parts.get(part) for part, column in group.items()}
        adjudication = review["adjudication"]
        if adjudication:
            cells |= adjudication | {f"adjudicator_{part}": value for part, value in _parts(adjudication).items()}
        return cells

    def _group(self, prefix: str, number: int) -> dict[str, str]:
        parts = ("reviewer", "class", *self.answers, "note", "cited_steps")
        return {part: f"{prefix}{part}_{number}" for part in parts}


def _parts(verdict: Json) -> Json:
    answers = {f"answer_{name}": in_words(answer) for name, answer in verdict["answers"].items()}
    return verdict | answers | {"cited_steps": verdict.get("cited_steps") or None}


def _people(study: Study) -> list[str]:
    """Those who labelled come first. While the study is open, the others may yet do so."""
    places = sorted(study.pool.select_related("user"), key=lambda place: (not place.labelled, place.pk))
    return [place.user.username for place in places if place.labelled or not study.closed]


def _outside_raters(study: Study, origin: str) -> list[str]:
    labels = OutsideLabel.objects.filter(item__study=study, origin=origin)
    if origin == Label.Origin.IMPORTED:
        labels = labels.exclude(import_number__in=withdrawn_imports(study))
    return sorted(labels.values_list("rater", flat=True).distinct())
