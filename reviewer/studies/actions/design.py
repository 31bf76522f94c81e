"""Start and close studies."""

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from ingest.models import StoredTrace
from reviewer.codebooks.actions import find, lock
from reviewer.models import Assignment, Item, Member, Study
from reviewer.models.rates import Frame
from reviewer.studies import log
from reviewer.studies.actions import pool
from reviewer.studies.design import Design
from reviewer.studies.draw import Draw
from reviewer.studies.sampling import Unit
from reviewer.traces.overlap import NoDeletion, keep_traces
from reviewer.web.errors import Conflict

__all__ = ["Design", "close_study", "missing_labels", "preview", "start_drawn", "start_study"]

BATCH = 1000


def start_study(lead: Member, traces: QuerySet[StoredTrace], design: Design) -> Study:
    return start_drawn(lead, preview(lead, traces, design))


def preview(lead: Member, traces: QuerySet[StoredTrace], design: Design) -> Draw:
    """The items that a design would give. It reads the traces, so it stays outside the start's transaction."""
    pool.members_named(lead.project, design.reviewers)  # refuses strangers
    with NoDeletion(lead.project_id):
        return Draw(lead, traces, design, find(lead.project, design.codebook).parsed)


@transaction.atomic
def start_drawn(lead: Member, draw: Draw) -> Study:
    """Lock the codebook, and freeze the items with their computed classes."""
    design = draw.design
    keep_traces(lead.project_id, (unit.trace for unit in (*draw.practice, *draw.items)))
    locked = lock(lead.project, design.codebook, override=design.override)
    if locked.sha256 != draw.codebook.sha256:
        raise Conflict(f"{locked} was edited just now. Look at it, then start again.")
    study = lead.project.studies.create(
        name=design.name,
        codebook=locked,
        unit=design.unit,
        seats=design.seats,
        masks=draw.masks,
        design=draw.record() | {"started_by": lead.user.username},
    )
    study.population.add(*draw.trace_ids)
    Frame.objects.create(study=study, strata=draw.frame)
    Item.objects.bulk_create(_item(study, unit, practice=True, weight=0) for unit in draw.practice)
    weights = {name: draw.population[name] / sampled for name, sampled in draw.sampled.items()}
    for start in range(0, len(draw.items), BATCH):
        units = draw.items[start : start + BATCH]
        items = [_item(study, unit, practice=False, weight=weights[unit.stratum]) for unit in units]
        Item.objects.bulk_create(items)
        Assignment.objects.bulk_create(
            Assignment(study_id=study.pk, item_id=item.pk, seat=seat) for item in items for seat in range(study.seats)
        )
    log.started(study)
    pool.add_reviewers(study, pool.members_named(lead.project, design.reviewers), late=False)
    return study


def missing_labels(study: Study) -> dict[str, int]:
    """How many `labels` are still to be given, on how many `items`."""
    waiting = study.assignments.filter(labelled=False, item__practice=False)
    return waiting.aggregate(labels=Count("pk"), items=Count("item", distinct=True))


@transaction.atomic
def close_study(study: Study) -> None:
    """End labelling and lift the blind. Closing it again changes nothing."""
    if Study.objects.filter(pk=study.pk, closed=None).update(closed=timezone.now()):
        log.closed(study)
        study.invitations.all().delete()
    study.refresh_from_db(fields=["closed"])


def _item(study: Study, unit: Unit, *, practice: bool, weight: float) -> Item:
    return Item(
        study_id=study.pk,
        trace_id=unit.trace,
        family=unit.family,
        rows=unit.rows,
        request=unit.request,
        earlier=unit.earlier or {},
        codebook_class=unit.class_name,
        stratum=unit.stratum,
        practice=practice,
        weight=weight,
    )
