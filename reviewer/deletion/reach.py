"""What a deletion would take, for the page that asks first."""

from typing import Any

from django.db.models import QuerySet

from ingest.models import StoredTrace, Upload
from reviewer.access import visible_uploads
from reviewer.deletion.holders import Traces, brought_by, held_elsewhere, holders, possible_holders
from reviewer.deletion.traces import with_copies, with_later_revisions
from reviewer.models import Member

NAMED_FILES = 5


def of_trace(lead: Member, trace: StoredTrace) -> dict[str, Any]:
    going = with_copies(trace)
    return _elsewhere(lead, going) | {
        "trace": trace,
        "others": going.count() - 1,
        "files": _files(lead, holders(going).exclude(file="")),
        "unknown": _files(lead, possible_holders(going, lead.project_id).exclude(file="")),
    }


def of_upload(lead: Member, upload: Upload) -> dict[str, Any]:
    own = brought_by(upload.pk).exclude(held_elsewhere(upload.pk))
    going = with_later_revisions(own, lead.project_id)
    firsts = going.exclude(replaces__in=going)
    return _elsewhere(lead, going) | {
        "upload": upload,
        "going": firsts.filter(replaces=None).count(),
        "stepping_back": firsts.exclude(replaces=None).count(),
        "staying": staying(upload),
        "unknown": _files(lead, possible_holders(own, lead.project_id)),
    }


def staying(upload: Upload) -> int:
    """How many of the traces that it brought another upload holds too."""
    kept = brought_by(upload.pk).filter(held_elsewhere(upload.pk))
    return kept.filter(run="").count() + kept.exclude(run="").values("run").distinct().count()


def _files(lead: Member, uploads: QuerySet[Upload]) -> dict[str, Any]:
    """A file that a blind hides is counted, and not named."""
    named = list(visible_uploads(lead).filter(pk__in=uploads).order_by("pk")[:NAMED_FILES])
    count = uploads.count()
    return {"count": count, "named": named, "more": count - len(named)}


def _elsewhere(lead: Member, traces: Traces) -> dict[str, Any]:
    return {
        "member": lead,
        "studies": lead.project.studies.filter(items__trace__in=traces).only("name").distinct().order_by("pk"),
        "audits": lead.project.audits.filter(rows__trace__in=traces).values("pk").distinct().count(),
    }
