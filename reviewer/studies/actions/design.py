"""Start and close studies."""

from django.db import transaction
from django.db.models import Count, F, QuerySet, Value
from django.utils import timezone

from ingest import ledger
from ingest.batching import by_count
from ingest.job_kinds import JobKind
from ingest.locks import hold_off_deletions
from ingest.models import StoredTrace
from ingest.trace import Json
from reviewer.access import undeleted_studies
from reviewer.codebooks.actions import find, lock
from reviewer.models import Member, Study
from reviewer.models.rates import Frame
from reviewer.models.studies import StudyPart
from reviewer.studies import jobs, log, parts
from reviewer.studies.actions import pool
from reviewer.studies.actions.upkeep import delete_study
from reviewer.studies.design import Design
from reviewer.studies.draw import Draw
from reviewer.traces.inserting import insert_from
from reviewer.traces.overlap import NoDeletion
from reviewer.traces.restoring import restore
from reviewer.web.errors import Conflict

__all__ = ["Design", "close_study", "missing_labels", "preview", "progress_of", "start_drawn", "start_study"]

IDS_PER_QUERY = 5000


def start_study(lead: Member, traces: QuerySet[StoredTrace], design: Design, *, wait: bool = True) -> Study:
    return start_drawn(lead, preview(lead, traces, design), wait=wait)


def preview(lead: Member, traces: QuerySet[StoredTrace], design: Design) -> Draw:
    """The items that a design would give. It reads the traces, so it stays outside the start's transaction."""
    pool.members_named(lead.project, design.reviewers)  # refuses strangers
    with NoDeletion(lead.project_id):
        return Draw(lead, traces, design, find(lead.project, design.codebook).parsed)


def start_drawn(lead: Member, draw: Draw, *, wait: bool = True) -> Study:
    """Lock the codebook, and freeze the items with their computed classes.

    Unless the caller will `wait`, a study that takes more than one step to store is left to a worker.
    """
    packed = parts.packed(draw)
    plan = {"reviewers": list(draw.design.reviewers), "compatible": _compatible_studies(lead, draw)}
    with transaction.atomic():
        study = _create(lead, draw)
        StudyPart.objects.bulk_create(StudyPart(study=study, data=data) for data in packed)
        arguments: Json = plan | {"study_id": study.pk, "queue": ledger.LONG_QUEUE}
        if len(packed) > 1 and not wait:
            ledger.enqueue(JobKind.START_STUDY, lead.project_id, **arguments)
            return study
        job = ledger.reserve(JobKind.START_STUDY, lead.project_id, **arguments)
    ledger.run(job)
    return _outcome(study.pk)


def progress_of(study: Study) -> Json | None:
    """None once it has started."""
    if study.started:
        return None
    ready = study.items.filter(practice=False).count()
    return {"ready": ready, "total": study.design["items"], "error": jobs.failure_of(study)}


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


def _compatible_studies(lead: Member, draw: Draw) -> list[int]:
    unsaved = Study(codebook=find(lead.project, draw.design.codebook), masks=draw.masks, design=draw.record())
    items = [pool.Held(unit.trace, unit.family, practice=True) for unit in draw.practice]
    items += (pool.Held(unit.trace, unit.family, practice=False) for unit in draw.items)
    return pool.refuse_a_second_view(unsaved, pool.members_named(lead.project, draw.design.reviewers), items=items)


def _create(lead: Member, draw: Draw) -> Study:
    design = draw.design
    hold_off_deletions(lead.project_id)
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
        state=Study.State.STARTING,
    )
    for ids in by_count(draw.trace_ids, IDS_PER_QUERY):
        restore(lead.project_id, ids)  # a run may have grown since the draw
        traces = StoredTrace.objects.filter(pk__in=ids)
        insert_from(Study.population.through, traces, study_id=Value(study.pk), storedtrace_id=F("pk"))
    Frame.objects.create(study=study, strata=draw.frame)
    return study


def _outcome(study_id: int) -> Study:
    """Whoever waited is told of a failure, so it leaves no study behind."""
    study = undeleted_studies().filter(pk=study_id).first()
    if not study:
        raise Conflict("This study was deleted while it was starting.")
    if study.state == Study.State.FAILED:
        delete_study(study)
        raise Conflict(study.failure)
    return study
