"""A draw's items, put by in parts that each take one short transaction to store."""

import json
from collections.abc import Iterator

from ingest import zstd
from ingest.batching import batches
from ingest.steps import STEP_ROWS
from ingest.trace import Json
from reviewer.models import Assignment, Item, Study
from reviewer.models.studies import StudyPart
from reviewer.studies.draw import Draw
from reviewer.studies.sampling import Unit
from reviewer.traces.overlap import keep_traces

# This much of a trace's own labels takes about as long to write as a row does.
ROW_BYTES = 2000


def packed(draw: Draw) -> list[bytes]:
    def rows(line: str) -> int:
        return 1 + draw.design.seats + len(line) // ROW_BYTES

    parts = batches(map(json.dumps, _items(draw)), STEP_ROWS, rows)
    return [zstd.compress("\n".join(lines).encode(), 1) for lines in parts]


def store(study: Study, part: StudyPart) -> None:
    """Turn the part into items and their seats."""
    items = [Item(study_id=study.pk, **json.loads(line)) for line in zstd.decompress(part.data).splitlines()]
    keep_traces(study.project_id, (item.trace_id for item in items))
    Item.objects.bulk_create(items)
    real = [item for item in items if not item.practice]
    Assignment.objects.bulk_create(
        Assignment(study_id=study.pk, item_id=item.pk, seat=seat) for item in real for seat in range(study.seats)
    )
    part.delete()


def _items(draw: Draw) -> Iterator[Json]:
    weights = {name: draw.population[name] / sampled for name, sampled in draw.sampled.items()}
    for unit in draw.practice:
        yield _item(unit, practice=True, weight=0)
    for unit in draw.items:
        yield _item(unit, practice=False, weight=weights[unit.stratum])


def _item(unit: Unit, *, practice: bool, weight: float) -> Json:
    return {
        "trace_id": unit.trace,
        "family": unit.family,
        "rows": unit.rows,
        "request": unit.request,
        "earlier": unit.earlier or {},
        "codebook_class": unit.class_name,
        "stratum": unit.stratum,
        "practice": practice,
        "weight": weight,
    }
