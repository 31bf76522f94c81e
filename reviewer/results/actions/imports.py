"""Match a file of earlier labels to a study's items, store those that match, and withdraw them again."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from ingest.hashing import digest
from ingest.steps import STEP_ROWS, let_others_write
from ingest.tables import BadTable
from ingest.text import storable
from reviewer.models import Item, Label, Study
from reviewer.models.results import OutsideLabel
from reviewer.results.actions.outside import store_outside_labels
from reviewer.results.item_finder import ItemFinder, NoItem
from reviewer.results.label_files import GivenLabel, LabelFile
from reviewer.studies import log
from reviewer.studies.records import LONGEST_CLASS, withdrawn_imports
from reviewer.traces.tables import MOST_LISTED, refusing
from reviewer.web.errors import Conflict
from scoring.codebooks import UNRESOLVED, Codebook

LONGEST_RATER = 150
MOST_RATERS = 100
# Each has a row, and an entry in the log.
STEP_LABELS = STEP_ROWS // 2

# By item and rater.
RowsByItem = dict[tuple[int, str], list[GivenLabel]]


@dataclass
class Import:
    study: Study
    # The row that gives each item its label, by item and rater.
    matched: dict[tuple[int, str], GivenLabel]
    unmatched: list[GivenLabel]
    # The items that no row reaches.
    unlabelled: list[int]
    new: list[OutsideLabel] = field(default_factory=list)
    # Set once it is stored.
    number: int | None = None

    @property
    def new_count(self) -> int:
        return len(self.new)

    @property
    def unchanged(self) -> int:
        return len(self.matched) - len(self.new)

    @property
    def other_classes(self) -> list[str]:
        """Labels that are no class of the codebook. They are kept as written."""
        return sorted({label.class_name for label in self.new} - {*self.study.codebook.parsed.classes})

    @property
    def mark(self) -> str:
        """Stands for which label goes where."""
        return digest([[item, row.line, row.label, row.rater] for (item, _), row in self.matched.items()])

    def first_matches(self) -> list[tuple[GivenLabel, Item | None, str]]:
        first = list(self.matched.items())[:MOST_LISTED]
        items = self.study.items.select_related("trace").in_bulk([item for (item, _), _ in first])
        return [(row, items.get(item), rater) for (item, rater), row in first]

    def first_unlabelled(self) -> QuerySet[Item]:
        return self.study.items.filter(pk__in=self.unlabelled[:MOST_LISTED]).select_related("trace").order_by("pk")


def import_labels(
    study: Study, file: File, rater: str = "", *, preview: bool = False, picks: Mapping[str, str] | None = None
) -> Import:
    """Rows that name no rater get `rater`, or else the file's name. Importing a file again changes nothing."""
    found = match_labels(study, file, open_labels(study, file, picks or {}), rater)
    if not preview:
        store_import(found)
    return found


def open_labels(study: Study, file: File, picks: Mapping[str, str]) -> LabelFile:
    with refusing(file):
        return LabelFile(file, study.codebook.parsed, picks)


def match_labels(study: Study, file: File, labels: LabelFile, rater: str) -> Import:
    with refusing(file):
        labels.check_columns()
        rows = list(labels)
        rater = rater or PurePath(storable(file.name or "imported")).stem
        matched = _match(ItemFinder(study, labels.keys), rows, labels.codebook, rater)
        if len({rater for _, rater in matched}) > MOST_RATERS:
            raise BadTable(f"It names over {MOST_RATERS} raters. Is the rater or source column something else?")
    items = study.items.filter(practice=False).values_list("pk", flat=True)
    unlabelled = sorted(set(items) - {item for item, _ in matched})
    found = Import(study, matched, [row for row in rows if row.fault], unlabelled)
    found.new = _new_labels(found)
    return found


def store_import(found: Import) -> None:
    """A large one takes several transactions. If it is cut short, importing the file again stores the rest."""
    while not _begin(found):
        continue
    for stored in range(STEP_LABELS, len(found.new), STEP_LABELS):
        let_others_write()
        with transaction.atomic():
            log.lock(found.study)
            _store_some(found, stored)


def _begin(found: Import) -> bool:
    """Store the first labels, unless the study changed while the new ones were being picked out."""
    study = found.study
    changes = study.log.filter(kind__in=("imported", "withdrawn", "deleted"))
    changes_before = changes.count()
    # The same file may have been imported since it was matched, or a trace deleted.
    found.new = _new_labels(found)
    if not found.new:
        return True
    if not {label.item_id for label in found.new} <= set(study.items.values_list("pk", flat=True)):
        raise Conflict("A trace of this study was deleted just now. Import the file again.")
    with transaction.atomic():
        log.lock(study)
        if changes.count() != changes_before:
            return False
        log.append(study, "imported", labels=len(found.new))
        found.number = log.head(study)[0]
        _store_some(found, 0)
    return True


def _store_some(found: Import, stored: int) -> None:
    assert found.number
    labels = found.new[stored : stored + STEP_LABELS]
    items = {label.item_id for label in labels}
    if Item.objects.filter(pk__in=items).count() < len(items):
        raise Conflict(
            f"A trace of this study was deleted just now, after {stored:,} of the labels were stored. "
            "Import the file again for the rest."
        )
    for label in labels:
        label.import_number = found.number
    store_outside_labels(found.study, labels)


@transaction.atomic
def withdraw_import(user: User, study: Study, number: int) -> None:
    """Its labels stay in the record and stop counting. Withdrawing it again changes nothing."""
    log.lock(study)
    if number not in withdrawn_imports(study):
        log.append(study, "withdrawn", **{"import": number, "user": user.pk})


def _match(
    finder: ItemFinder, rows: list[GivenLabel], codebook: Codebook, rater: str
) -> dict[tuple[int, str], GivenLabel]:
    """A row that gives no item its label gets a fault."""
    spelled = {name.casefold(): name for name in codebook.classes} | {name: name for name in codebook.classes}
    own: RowsByItem = defaultdict(list)
    replays: RowsByItem = defaultdict(list)
    for row in rows:
        if row.fault:
            continue
        try:
            match = finder.find(row.names, row.item)
        except NoItem as error:
            row.fault = str(error)
            continue
        _settle_class(row, codebook, spelled)
        among = replays if match.by_replay else own
        among[match.item, (row.rater or rater)[:LONGEST_RATER]].append(row)
    agreed = {key: _agreed(own[key], replays[key]) for key in [*own | replays]}
    return {key: row for key, row in agreed.items() if row}


def _settle_class(row: GivenLabel, codebook: Codebook, spelled: dict[str, str]) -> None:
    ruled = codebook.classify_answers(row.answers) if row.answers else UNRESOLVED
    label = spelled.get(row.label) or spelled.get(row.label.casefold()) or row.label[:LONGEST_CLASS]
    if label and ruled not in (label, UNRESOLVED):
        row.answers = {}  # they were given under other rules
    row.label = label or ruled


def _agreed(own: list[GivenLabel], replays: list[GivenLabel]) -> GivenLabel | None:
    """One rater's label for an item. Rows for the item's own trace come before those for its replays."""
    first, *repeats = own or replays
    other = next((row for row in repeats if _differ(row, first)), None)
    if other:
        for row in (*own, *replays):
            row.fault = f"Lines {first.line} and {other.line} give this item different labels from one rater."
        return None
    for row in replays:
        if _differ(row, first):
            row.fault = f"It names a replay of the item that line {first.line} labels differently."
    return first


def _differ(first: GivenLabel, second: GivenLabel) -> bool:
    return (first.label, first.answers) != (second.label, second.answers)


def _new_labels(found: Import) -> list[OutsideLabel]:
    stored = OutsideLabel.objects.filter(item__study=found.study, origin=Label.Origin.IMPORTED).order_by("pk")
    standing = stored.exclude(import_number__in=withdrawn_imports(found.study))
    known = {row[:2]: row[2:] for row in standing.values_list("item", "rater", "class_name", "answers", "note")}
    return [
        OutsideLabel(
            item_id=item,
            rater=rater,
            origin=Label.Origin.IMPORTED,
            class_name=row.label,
            answers=row.answers,
            note=row.note,
            cited_steps=row.cited_steps,
        )
        for (item, rater), row in found.matched.items()
        if known.get((item, rater)) != (row.label, row.answers, row.note)
    ]
