"""Delete a trace, an upload or a project. A request does what is quick, and leaves the rest to `jobs`."""

from django.db import transaction
from django.db.models import F

from ingest.job_kinds import JobKind
from ingest.locks import lock_for_deleting
from ingest.models import StoredTrace, Upload
from reviewer.deletion import jobs, reach
from reviewer.deletion.traces import erase, with_copies
from reviewer.models import ApiToken, Member
from reviewer.timeline.stored import forget_outlines
from reviewer.web.errors import Conflict, Refused


@transaction.atomic
def delete_trace(lead: Member, trace: StoredTrace) -> None:
    lock_for_deleting(lead.project_id)
    going = with_copies(trace)
    sources = sorted(set(going.values_list("source", flat=True)) - {""})
    files = jobs.files_holding(going, lead.project_id)
    erase(going, lead.project_id, lead.user_id)
    jobs.queue_clean_up(lead.project_id, lead.user_id, digest=trace.digest, run=trace.run, sources=sources, files=files)


@transaction.atomic
def delete_upload(lead: Member, upload: Upload, staying: int = 0) -> None:
    """`staying` is how many of its traces the lead was told that other uploads would keep."""
    lock_for_deleting(lead.project_id)
    if staying and reach.staying(upload) < staying:
        raise Conflict("Other uploads now hold fewer of its traces, so more would go. Nothing was deleted.")
    # Without its job, a read in progress stops before it stores another batch.
    for read in jobs.reads(lead.project_id):
        if read.arguments["upload_id"] == upload.pk:
            read.delete()
    Upload.objects.filter(pk=upload.pk).update(deleting=True)
    jobs.queue(JobKind.ERASE_UPLOAD, lead.project_id, upload_id=upload.pk, file=upload.file.name, user_id=lead.user_id)
    jobs.erase_part_of_upload(upload.pk, lead.project_id, lead.user_id)


@transaction.atomic
def delete_project(lead: Member, name: str) -> None:
    """Everyone loses access at once, since all access starts from a membership."""
    project = lead.project
    if name.split() != project.name.split():
        raise Refused("That is not this project's name, so nothing was deleted.")
    lock_for_deleting(project.pk)
    project.jobs.all().delete()
    project.members.all().delete()
    ApiToken.objects.filter(project=project).delete()
    project.name = jobs.DELETED_PROJECT
    project.deletions = F("deletions") + 1
    project.save(update_fields=["name", "deletions"])
    jobs.queue(JobKind.ERASE_PROJECT, project.pk)
    forget_outlines()
