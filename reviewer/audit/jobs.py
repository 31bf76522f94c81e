"""Run an audit on a worker, and store it."""

import json
from collections.abc import Iterator
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from ingest import ledger
from ingest.batching import by_count
from ingest.fields import storable
from ingest.models import Job
from ingest.store import load, load_many
from ingest.trace import Json, Trace
from reviewer.models import Member
from reviewer.models.audits import Audit, AuditGroup, AuditRow
from reviewer.traces.filters import filtered
from scoring.audit.campaign import grouped
from scoring.audit.report import Result, run_audit

BATCH = 1000


class _TracesByRow(dict[int, Trace]):
    """Loads a trace each time that it is asked for, and keeps none."""

    def __init__(self, ids: list[int]) -> None:
        self.ids = ids

    def __missing__(self, row: int) -> Trace:
        return load(self.ids[row])


def run(job: Job, audit_id: int) -> None:
    stored = Audit.objects.filter(pk=audit_id)
    audit = stored.first()
    lead = audit and Member.objects.filter(project_id=audit.project_id, user_id=audit.started_by_id).first()
    if not (audit and lead):
        with ledger.holding(job):
            stored.delete()
            ledger.finish(job)
        return
    wanted = list(filtered(lead, QueryDict(audit.filter)).order_by("pk").values_list("pk", flat=True))
    ids: list[int] = []

    def traces() -> Iterator[Trace]:
        for pk, trace in load_many(wanted):
            ids.append(pk)
            if len(ids) % BATCH == 1:
                with ledger.holding(job):
                    stored.update(read=len(ids), total=len(wanted))
            yield trace

    # If a trace is deleted meanwhile, its row breaks a foreign key, and the job runs again without it.
    result = run_audit(traces(), lambda _: _TracesByRow(ids), audit.codebook.parsed, audit.factors)
    report = _with_trace_ids(result.report, ids)
    with ledger.holding(job):
        if stored.update(report=report, finished=timezone.now(), read=len(ids), total=len(ids)):
            for batch in by_count(_rows(audit, result, ids), BATCH):
                AuditRow.objects.bulk_create(batch)
            for number, group in enumerate(result.campaign.groups):
                requests = grouped(group.rows, lambda row: row.request).values()
                members = [[ids[row.index] for row in rows] for rows in requests]
                AuditGroup.objects.create(audit=audit, number=number, title=group.title, requests=members)
        ledger.finish(job)


def _rows(audit: Audit, result: Result, ids: list[int]) -> Iterator[AuditRow]:
    for row in result.campaign.rows:
        request = result.campaign.requests[row.request]
        match = result.matches.get(row.request)
        yield AuditRow(
            audit_id=audit.pk,
            trace_id=ids[row.index],
            class_name=request.class_name or "",
            treatment=row.assigned,
            interpretable=request.interpretable,
            transfers=row.transfers,
            matched=ids[match[0].index] if match else None,
            matched_is_clean=bool(match and match[1]),
        )


def _with_trace_ids(report: Json, ids: list[int]) -> Json:
    """Each run that the report names gets its stored trace's id, and `named_traces` lists them all."""
    named = set()

    def add_id(part: Json) -> Any:
        if type(part.get("row")) is int:
            part["trace"] = ids[part["row"]]
            named.add(part["trace"])
        return part

    text = storable(json.dumps(report, ensure_ascii=False))
    return json.loads(text, object_hook=add_id) | {"named_traces": sorted(named)}
