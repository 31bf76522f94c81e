"""The slow part of a deletion, in short transactions. Each job can stop anywhere and run again."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import CASCADE, Max, Model, QuerySet

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job, Project, Rejection, Repeat, StoredTrace, Toolset, Upload
from ingest.steps import delete_some, repeat
from reviewer.deletion import sqlite
from reviewer.deletion.designs import prune_designs
from reviewer.deletion.holders import Traces, brought_by, held_elsewhere, holders, pass_on, possible_holders
from reviewer.deletion.traces import erase, with_later_revisions, with_revisions
from reviewer.models import Item
from reviewer.models.audits import AuditRow
from reviewer.models.reading import RereadTrace
from reviewer.models.results import DeletedItem, LogEntry
from reviewer.models.tallies import Tally
from reviewer.models.triage import Change
from reviewer.studies.jobs import give_up_crashed_starts, starts

BATCH = 200
DELETED_PROJECT = "A deleted project"
# The tables that can be large, each before those that it points at, with the way from a row to its project.
LARGE: tuple[tuple[type[Model], str], ...] = (
    (AuditRow, "audit__project"),
    (Item, "study__project"),
    (DeletedItem, "study__project"),
    (LogEntry, "study__project"),
    (RereadTrace, "rereading__project"),
    (Repeat, "upload__project"),
    (StoredTrace, "project"),
    (Toolset, "project"),
    (Change, "project"),
    (Rejection, "upload__project"),
)
_repeat = partial(repeat, deleting=True)


def queue(kind: JobKind, project_id: int, **arguments: Any) -> None:
    ledger.enqueue(kind, project_id, queue=ledger.LONG_QUEUE, **arguments)


def queue_clean_up(project_id: int, user_id: int, **deleted: Any) -> None:
    """`deleted` says which trace went, as `clean_up` takes it."""
    newest = Upload.objects.filter(project_id=project_id).aggregate(pk=Max("pk", default=0))["pk"]
    newest_trace = StoredTrace.objects.aggregate(pk=Max("pk", default=0))["pk"]
    queue(JobKind.CLEAN_UP, project_id, user_id=user_id, newest_upload=newest, newest_trace=newest_trace, **deleted)


def files_holding(traces: Traces, project_id: int) -> list[int]:
    """The uploads whose stored file goes with these traces. Nothing needs a file that has been read."""
    uploads = holders(traces) | possible_holders(traces.values_list("pk", flat=True), project_id)
    return list(uploads.exclude(file="").values_list("pk", flat=True))


def reads(project_id: int) -> QuerySet[Job]:
    return Job.objects.filter(project_id=project_id, handler=JobKind.READ_UPLOAD)


def clean_up(
    job: Job,
    user_id: int,
    newest_upload: int,
    newest_trace: int = 0,
    digest: str = "",
    run: str = "",
    sources: Sequence[str] = (),
    files: list[int] | None = None,
) -> None:
    """What follows the deletion of traces. Uploads that came after it are left alone."""
    if (reads(job.project_id) | starts(job.project_id)).filter(pk__lt=job.pk, failed=False).exists():
        ledger.postpone(job, ledger.RETRY_DELAY)
        return
    uploads = Upload.objects.filter(project_id=job.project_id, pk__lte=newest_upload)
    # A file that was still being read may have brought a deleted trace back.
    earlier = StoredTrace.objects.filter(project_id=job.project_id, upload__lte=newest_upload, pk__gt=newest_trace)
    same = (earlier.filter(digest=digest), earlier.filter(source__in=sources), earlier.filter(run=run).exclude(run=""))
    for returned in same:
        drop_files(uploads.filter(pk__in=files_holding(returned, job.project_id)))
        with ledger.holding(job, deleting=True):
            erase(with_revisions(returned, job.project_id), job.project_id, user_id)
    # A job from before repeats were recorded names no files, so any could hold its trace.
    drop_files(uploads if files is None else uploads.filter(pk__in=files))
    prune_designs(job)
    with ledger.holding(job):
        give_up_crashed_starts(job.project_id)
    if _scrubbed(job):
        ledger.finish(job)


def erase_upload(job: Job, upload_id: int, file: str, user_id: int) -> None:
    if file:
        default_storage.delete(file)
    _repeat(job, partial(erase_part_of_upload, upload_id, job.project_id, user_id))
    with ledger.holding(job):
        queue_clean_up(job.project_id, user_id, files=[])
        ledger.finish(job)


def erase_part_of_upload(upload_id: int, project_id: int, user_id: int) -> bool:
    """Returns whether more is left. The last part takes the upload itself."""
    part = {row.pk: row for row in brought_by(upload_id).order_by("pk")[:BATCH]}
    staying = held_elsewhere(StoredTrace.objects.filter(pk__in=part), upload_id, project_id)
    pass_on([row for row in part.values() if row.pk in staying], upload_id)
    going = [row for row in part.values() if row.pk not in staying]
    erase(with_later_revisions(going, project_id), project_id, user_id)
    if len(part) == BATCH:
        return True
    if _delete_part(Repeat.objects.filter(upload=upload_id)):
        return True
    if _delete_part(Rejection.objects.filter(upload=upload_id)):
        return True
    Upload.objects.filter(pk=upload_id).delete()
    Tally.objects.filter(member__project_id=project_id).delete()
    return False


def erase_project(job: Job) -> None:
    project_id = job.project_id
    for model, path in LARGE:
        _repeat(job, partial(_delete_part, model._base_manager.filter(**{path: project_id})))
    for link in Project._meta.related_objects:
        model = link.related_model
        if _is_leaf(model) and model is not Job:
            _repeat(job, partial(_delete_part, model._base_manager.filter(**{link.field.name: project_id})))
    drop_files(Upload.objects.filter(project_id=project_id))
    with ledger.holding(job, deleting=True):
        Project.objects.filter(pk=project_id).delete()
        # A job needs a project, so an empty one stands in until the last job ends.
        Project.objects.create(pk=project_id, name=DELETED_PROJECT)
        queue(JobKind.FINISH_PROJECT, project_id)


def finish_project(job: Job) -> None:
    if _scrubbed(job):
        Project.objects.filter(pk=job.project_id).delete()


def _is_leaf(model: Any) -> bool:
    """Whether its rows can go in any order. An upload stays until its file has gone."""
    return model is not Upload and all(link.on_delete is CASCADE for link in model._meta.related_objects)


def _delete_part(rows: QuerySet[Any]) -> bool:
    return delete_some(rows, BATCH)


def drop_files(uploads: QuerySet[Upload]) -> None:
    for pk, name in uploads.exclude(file="").values_list("pk", "file"):
        default_storage.delete(name)
        uploads.filter(pk=pk).update(file="")


def _scrubbed(job: Job) -> bool:
    """If that cannot be done yet, the job is postponed."""
    if not sqlite.in_use():
        return True
    _repeat(job, sqlite.text_index_merger())
    done = sqlite.overwrite_leftovers()
    if not done:
        ledger.postpone(job, ledger.RETRY_DELAY)
    return done
