"""Match a file of earlier labels to a study's items, and store those that match."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePath

from django.core.files import File

from ingest.limits import MAX_UPLOAD_MB, MB
from ingest.text import storable
from reviewer.models import Label, Study
from reviewer.models.results import OutsideLabel
from reviewer.results.actions.outside import store_outside_labels
from reviewer.results.label_files import BadLabelFile, Row, read_labels
from reviewer.studies.records import LONGEST_CLASS
from reviewer.web.errors import Refused
from scoring.codebooks import UNRESOLVED

MAX_LABEL_FILE_MB = min(200, MAX_UPLOAD_MB)
LONGEST_RATER = 150
MOST_RATERS = 100


@dataclass
class Import:
    new: list[OutsideLabel] = field(default_factory=list)
    unchanged: int = 0
    unmatched: list[Row] = field(default_factory=list)
    # Labels that are no class of the codebook. They are kept as written.
    other_classes: list[str] = field(default_factory=list)

    @property
    def new_count(self) -> int:
        return len(self.new)


def import_labels(study: Study, file: File, rater: str = "", *, preview: bool = False) -> Import:
    """Rows that name no rater get `rater`, or else the file's name. Importing a file again changes nothing."""
    name = storable(file.name or "imported")
    if file.size > MAX_LABEL_FILE_MB * MB:
        raise Refused(f"{name} is over the limit of {MAX_LABEL_FILE_MB} MB for a file of labels.")
    try:
        rows = list(read_labels(file.read(), study.codebook.parsed))
    except BadLabelFile as error:
        raise Refused(f"{name}: {error}") from error
    matched = _match(study, rows, rater or PurePath(name).stem)
    if len({rater for _, rater in matched}) > MOST_RATERS:
        raise Refused(f"{name} names over {MOST_RATERS} raters. Is the rater or source column something else?")
    stored = OutsideLabel.objects.filter(item__study=study, origin=Label.Origin.IMPORTED).order_by("pk")
    known = {row[:2]: row[2:] for row in stored.values_list("item", "rater", "class_name", "answers", "note")}
    found = Import()
    for (item, who), (row, *repeats) in matched.items():
        other = next((each for each in repeats if (each.label, each.answers) != (row.label, row.answers)), None)
        if other:
            for each in (row, *repeats):
                each.fault = f"Lines {row.line} and {other.line} give this trace different labels from one rater."
        elif known.get((item, who)) == (row.label, row.answers, row.note):
            found.unchanged += 1
        else:
            given = {"class_name": row.label, "answers": row.answers, "note": row.note, "cited_steps": row.cited_steps}
            found.new.append(OutsideLabel(item_id=item, rater=who, origin=Label.Origin.IMPORTED, **given))
    found.unmatched = [row for row in rows if row.fault]
    found.other_classes = sorted({label.class_name for label in found.new} - {*study.codebook.parsed.classes})
    if not preview:
        store_outside_labels(study, found.new)
    return found


def _match(study: Study, rows: list[Row], rater: str) -> dict[tuple[int, str], list[Row]]:
    """The rows of each item and rater, with their classes settled. A row that has no item gets a fault."""
    codebook = study.codebook.parsed
    by_id = defaultdict(set)
    for pk, external_id in study.items.filter(practice=False).values_list("pk", "trace__external_id"):
        by_id[external_id].add(str(pk))
    every_item = set().union(*by_id.values())
    spelled = {name.casefold(): name for name in codebook.classes} | {name: name for name in codebook.classes}
    matched = defaultdict(list)
    for row in (row for row in rows if not row.fault):
        # Item numbers may be another study's, so beside an id they only choose among the traces that share it.
        items = by_id[row.id] if row.id else every_item & {row.item}
        if row.item in items:
            items = {row.item}
        if len(items) != 1:
            many = f"{len(items)} items have this id. Add an item column, as in the study's CSV export."
            row.fault = many if items else "No item of this study has this id."
            continue
        ruled = codebook.classify_answers(row.answers) if row.answers else UNRESOLVED
        label = spelled.get(row.label) or spelled.get(row.label.casefold()) or row.label[:LONGEST_CLASS]
        if label and ruled not in (label, UNRESOLVED):
            row.answers = {}  # they were given under other rules
        row.label = label or ruled
        matched[int(*items), (row.rater or rater)[:LONGEST_RATER]].append(row)
    return matched
