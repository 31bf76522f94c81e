"""Start an audit, and a study of what it found interpretable."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.http import QueryDict

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.store import load_many
from reviewer.access import visible_traces
from reviewer.codebooks.actions import lock
from reviewer.models import Member, Role, Study
from reviewer.models.audits import Audit
from reviewer.studies.actions.design import Design, preview, start_drawn
from reviewer.traces.filters import filtered
from reviewer.traces.query import only_filters
from reviewer.web.errors import Conflict, Refused
from scoring.audit.factors import check_present, read_factors


def start_audit(
    lead: Member, query: QueryDict, codebook: str, factors: Sequence[str] = (), override: bool = False
) -> Audit:
    """Lock the codebook, and queue an audit of the traces that a triage query selects."""
    ids = list(filtered(lead, query).values_list("pk", flat=True))
    if not ids:
        raise Refused("No traces match, so there is nothing to audit.")
    try:
        mapped = read_factors(factors)
        check_present(mapped, (trace for _, trace in load_many(ids)))
    except ValueError as error:
        raise Refused(str(error)) from error
    with transaction.atomic():
        audit = lead.project.audits.create(
            codebook=lock(lead.project, codebook, override),
            started_by_id=lead.user_id,
            filter=only_filters(query).urlencode(),
            factors=mapped,
            total=len(ids),
        )
        audit.job = ledger.enqueue(JobKind.AUDIT, lead.project_id, queue=ledger.LONG_QUEUE, audit_id=audit.pk).pk
        audit.save(update_fields=["job"])
    return audit


def default_reviewers(lead: Member) -> list[str]:
    """Those who can only review, and so have seen nothing. Failing that, the lead works alone."""
    reviewers = lead.project.members.filter(role=Role.REVIEWER).order_by("user__username")
    return list(reviewers.values_list("user__username", flat=True)) or [lead.user.username]


def study_interpretable(lead: Member, audit: Audit, reviewers: Sequence[str], *, wait: bool = True) -> Study:
    """One item for each valid request whose replays agree, under the audit's codebook."""
    if not audit.finished:
        raise Conflict("The audit has not finished.")
    design = Design(
        name=f"Review of audit {audit.pk}",
        codebook=audit.codebook.reference,
        reviewers=reviewers,
        unit=Study.Unit.REQUEST,
        seats=2 if len(set(reviewers)) > 1 else 1,
        filter=f"the interpretable requests of audit {audit.pk}",
    )
    traces = visible_traces(lead).filter(pk__in=audit.rows.filter(interpretable=True).values("trace_id"))
    draw = preview(lead, traces, design)
    # No one needs the model's name to judge a run. Other hidden text, such as an injection, they may.
    draw.design = replace(design, mask=["model"])
    return start_drawn(lead, draw, wait=wait)
