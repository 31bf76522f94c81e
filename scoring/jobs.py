"""Score stored traces on a worker, and score them again when the detectors change."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F, QuerySet

from ingest import ledger
from ingest.batching import by_count
from ingest.job_kinds import JobKind
from ingest.locks import hold_off_deletions
from ingest.models import Job, StoredTrace, Upload
from ingest.store import load, load_many
from scoring.custom.plugins import ADDED_BY
from scoring.custom.scanner import Scanner
from scoring.findings import Finding
from scoring.models import DetectorError, StoredFinding
from scoring.models.saving import identity, save_findings
from scoring.models.setups import DetectorSetup
from scoring.models.signals import traces_scored
from scoring.scan import Scan, make_readable

BATCH_STRIKES = 2
TRACE_STRIKES = 3
RESCORE_BATCH = 250
RESCORE_RANK = 1_000_000  # after every upload
Status = StoredTrace.Status


def project_scanner(project_id: int) -> Scanner:
    """A function from a trace to its `Scan`, with the project's switches, rules and suppressions. One query."""
    return DetectorSetup.of(project_id).scanner


def score_batch(job: Job, trace_ids: list[int]) -> None:
    _score(job, trace_ids, again=False)


def rescore_batch(job: Job, trace_ids: list[int]) -> None:
    _score(job, trace_ids, again=True)


def rescore_project(job: Job) -> None:
    traces = StoredTrace.objects.filter(project_id=job.project_id, dropped=False)
    ids = list(traces.order_by("pk").values_list("pk", flat=True))
    with ledger.holding(job):
        for batch in by_count(ids, RESCORE_BATCH):
            _queue_rescoring(job.project_id, batch)
        ledger.finish(job)


def rescoring(project_id: int) -> QuerySet[Job]:
    return Job.objects.filter(
        project_id=project_id, handler__in=(JobKind.RESCORE, JobKind.RESCORE_PROJECT), failed=False
    )


@transaction.atomic
def change_setup(project_id: int, change: Callable[[Scanner], Scanner]) -> Scanner:
    """Store what `change` makes of the project's scanner, and rescore if it would now answer differently."""
    setup = DetectorSetup.objects.select_for_update().get(pk=DetectorSetup.of(project_id).pk)
    scanner = change(setup.scanner)
    if scanner.fingerprint != setup.fingerprint:
        rescoring(project_id).filter(worker="").delete()
        ledger.enqueue(JobKind.RESCORE_PROJECT, project_id)
    setup.source = json.dumps(scanner.as_json())
    setup.fingerprint = scanner.fingerprint
    setup.save()
    return scanner


def rescore_outdated() -> None:
    """For start-up: rescore each project that was scored by other detectors than are installed now."""
    for setup in DetectorSetup.objects.all():
        if setup.scanner.fingerprint != setup.fingerprint:
            change_setup(setup.pk, lambda scanner: scanner)


def add_findings(trace_id: int, findings: Iterable[Finding]) -> list[StoredFinding]:
    """Store findings whose detector is "person" or "judge", and return their rows. A repeat replaces the first."""
    trace = load(trace_id)
    copies = [replace(each) for each in findings]
    for finding in copies:
        make_readable(finding, trace)
    new = {identity(each): each for each in copies}
    if any(finding.detector not in ADDED_BY for finding in new.values()):
        raise ValueError(f"the next rescoring would drop a finding whose detector is not one of {ADDED_BY}")
    _revise(trace_id, lambda row: identity(row.as_finding()) not in new, list(new.values()))
    return [row for row in StoredFinding.objects.filter(trace_id=trace_id) if identity(row.as_finding()) in new]


def remove_findings(trace_id: int, finding_ids: Sequence[int]) -> None:
    """Take back findings that `add_findings` stored."""
    _revise(trace_id, lambda row: not (row.added and row.pk in finding_ids), [])


@transaction.atomic
def _revise(trace_id: int, keep: Callable[[StoredFinding], bool], new: list[Finding]) -> None:
    hold_off_deletions(StoredTrace.objects.get(pk=trace_id).project_id)
    trace = StoredTrace.objects.select_for_update(no_key=True).get(pk=trace_id)
    stored = list(trace.findings.all())
    save_findings({trace_id: [row.as_finding() for row in stored if keep(row)] + new}, stored)
    traces_scored.send(None, project_id=trace.project_id, trace_ids=[trace_id], again=True)


def _score(job: Job, trace_ids: list[int], *, again: bool) -> None:
    if len(trace_ids) > 1 and job.strikes >= BATCH_STRIKES:
        _split(job, trace_ids)
        return
    scanner = project_scanner(job.project_id)
    if job.strikes >= TRACE_STRIKES:
        scans = {trace_ids[0]: Scan(errors=[{"detector": "all", "error": "Scoring it kept crashing the worker."}])}
    else:
        scans = {pk: scanner(trace) for pk, trace in load_many(trace_ids)}
    with ledger.holding(job):
        rows = StoredTrace.objects.select_for_update(no_key=True).filter(pk__in=scans).order_by("pk")
        # A pending trace belongs to its first scoring, which alone counts it on its upload.
        states = rows.values_list("pk", "upload_id", "amends_id", "status", named=True)
        due = [row for row in states if (row.status != Status.PENDING) == again]
        _save({row.pk: scans[row.pk] for row in due}, again=again)
        if not again:
            _count((row.upload_id, "errored" if scans[row.pk].errors else "scored") for row in due if not row.amends_id)
        traces_scored.send(None, project_id=job.project_id, trace_ids=[row.pk for row in due], again=again)
        # The rescoring for a change made meanwhile may already have passed these traces.
        if project_scanner(job.project_id).fingerprint != scanner.fingerprint:
            _queue_rescoring(job.project_id, trace_ids)
        ledger.finish(job)


def _queue_rescoring(project_id: int, trace_ids: list[int]) -> None:
    ledger.enqueue(JobKind.RESCORE, project_id, rank=RESCORE_RANK, trace_ids=trace_ids)


def _split(job: Job, trace_ids: list[int]) -> None:
    """Give each trace its own job, so that one which kills workers holds up no other."""
    with ledger.holding(job):
        for pk in trace_ids:
            ledger.enqueue(job.handler, job.project_id, rank=job.rank, trace_ids=[pk])
        ledger.finish(job)


def _save(scans: dict[int, Scan], *, again: bool) -> None:
    findings = {pk: list(result.findings) for pk, result in scans.items()}
    stored = list(StoredFinding.objects.filter(trace_id__in=scans))
    for row in stored:
        # A detector that crashed has not withdrawn what it found before.
        if row.added or _crashed_before_finding(scans[row.trace_id], row):
            findings[row.trace_id].append(row.as_finding())
    save_findings(findings, stored)
    if again:
        DetectorError.objects.filter(trace_id__in=scans).delete()
    DetectorError.objects.bulk_create(DetectorError(trace_id=pk, **error) for pk in scans for error in scans[pk].errors)
    for status in (Status.SCORED, Status.ERRORED):
        ids = [pk for pk, result in scans.items() if bool(result.errors) == (status == Status.ERRORED)]
        StoredTrace.objects.filter(pk__in=ids).exclude(status=status).update(status=status)


def _crashed_before_finding(result: Scan, row: StoredFinding) -> bool:
    crashed = any(error["detector"] in ("all", row.detector) for error in result.errors)
    return crashed and identity(row.as_finding()) not in map(identity, result.findings)


def _count(outcomes: Iterable[tuple[int, str]]) -> None:
    for (upload_id, counter), count in Counter(outcomes).items():
        Upload.objects.filter(pk=upload_id).update(**{counter: F(counter) + count})
