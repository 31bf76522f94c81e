"""Delete a trace, an upload or a project. A request does what is quick, and leaves the rest to `jobs`."""

from django.db import transaction

from ingest.job_kinds import JobKind
from ingest.models import StoredTrace, Upload
from reviewer.deletion import jobs
from reviewer.deletion.traces import erase, with_copies
from reviewer.models import ApiToken, Member
from reviewer.timeline.stored import forget_outlines
from reviewer.web.errors import Refused


@transaction.atomic
def delete_trace(lead: Member, trace: StoredTrace) -> None:
    erase(with_copies(trace), lead.project_id, lead.user_id)
    jobs.queue_clean_up(lead.project_id, lead.user_id, trace.digest, trace.run)


@transaction.atomic
def delete_upload(lead: Member, upload: Upload) -> None:
    # Without its job, a read in progress stops before it stores another batch.
    jobs.reads(lead.project_id).filter(arguments={"upload_id": upload.pk}).delete()
    Upload.objects.filter(pk=upload.pk).update(deleting=True)
    jobs.queue(JobKind.ERASE_UPLOAD, lead.project_id, upload_id=upload.pk, file=upload.file.name, user_id=lead.user_id)
    jobs.erase_part_of_upload(upload.pk, lead.project_id, lead.user_id)


@transaction.atomic
def delete_project(lead: Member, name: str) -> None:
    """Everyone loses access at once, since all access starts from a membership."""
    project = lead.project
    if name.split() != project.name.split():
        raise Refused("That is not this project's name, so nothing was deleted.")
    project.jobs.all().delete()
    project.members.all().delete()
    ApiToken.objects.filter(project=project).delete()
    project.name = jobs.DELETED_PROJECT
    project.save(update_fields=["name"])
    jobs.queue(JobKind.ERASE_PROJECT, project.pk)
    forget_outlines()
