"""What a deletion would take, for the page that asks first."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from ingest.models import StoredTrace, Upload
from reviewer.access import visible_uploads
from reviewer.deletion.holders import Traces, brought_by, held_elsewhere, holders, possible_holders
from reviewer.deletion.traces import with_copies
from reviewer.models import Item, Member
from reviewer.models.audits import AuditRow
from reviewer.notes.examples import codebooks_quoting

NAMED_FILES = 5


def of_trace(lead: Member, trace: StoredTrace) -> dict[str, Any]:
    going = with_copies(trace)
    ids = set(going.values_list("pk", flat=True))
    files = holders(going)
    unknown = possible_holders(ids, lead.project_id).exclude(pk__in=files)
    return _elsewhere(lead, going, ids) | {
        "trace": trace,
        "others": len(ids) - 1,
        "files": _files(lead, files.exclude(file="")),
        "unknown": _files(lead, unknown.exclude(file="")),
    }


def of_upload(lead: Member, upload: Upload) -> dict[str, Any]:
    kept, going = _divide(upload)
    ids = {row.pk for row in going}
    whole = sum(not row.replaces_id for row in going)
    return _elsewhere(lead, upload.traces.all(), ids) | {
        "upload": upload,
        "going": whole,
        "stepping_back": _count_runs(going) - whole,
        "staying": _count_runs(kept),
        "unknown": _files(lead, possible_holders(ids, lead.project_id).exclude(pk=upload.pk)),
    }


def staying(upload: Upload) -> int:
    """How many of the traces that it brought another upload holds too."""
    kept, _ = _divide(upload)
    return _count_runs(kept)


def _divide(upload: Upload) -> tuple[list[Any], list[Any]]:
    """What it brought: the rows that would stay, and those that would go."""
    brought = brought_by(upload.pk)
    held = held_elsewhere(brought, upload.pk, upload.project_id)
    rows: Any = brought.values_list("pk", "run", "replaces_id", named=True)
    return [row for row in rows if row.pk in held], [row for row in rows if row.pk not in held]


def _count_runs(rows: Iterable[Any]) -> int:
    return len({row.run or row.pk for row in rows})


def _files(lead: Member, uploads: QuerySet[Upload]) -> dict[str, Any]:
    """A file that a blind hides is counted, and not named."""
    named = list(visible_uploads(lead).filter(pk__in=uploads).order_by("pk")[:NAMED_FILES])
    count = uploads.count()
    return {"count": count, "named": named, "more": count - len(named)}


def _elsewhere(lead: Member, among: Traces, going: set[int]) -> dict[str, Any]:
    """The studies, audits and codebooks that hold a trace that goes, or a revision that amends one."""
    brought = Coalesce("trace__amends", "trace")
    items = Item.objects.filter(trace__in=among).values_list("study", brought)
    audited = AuditRow.objects.filter(trace__in=among).values_list("audit", brought)
    studies = lead.project.studies.filter(pk__in={study for study, pk in items if pk in going})
    return {
        "member": lead,
        "studies": studies.only("name").order_by("pk"),
        "codebooks": codebooks_quoting(lead.project_id, among, going),
        "audits": len({audit for audit, pk in audited if pk in going}),
    }
