from dataclasses import replace

import pytest

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job, StoredTrace, Upload
from ingest.text import Span
from reviewer.detectors.actions import add_suppression, delete_rule, delete_suppression, save_rule, switch
from scoring import jobs
from scoring.custom import plugins, scanner
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.findings import Detector, Finding, Severity
from scoring.models import StoredFinding, setups
from tests.support.traces import benign, leaking

MEMO = Rule("Memo", pattern="Open the memo", where="user", severity="low")
NOTED = Finding("Noted", Severity.high, (Span("/messages/0/content", 0, 4),), "Odd.", detector="person")


def risks(project):
    ledger.work()
    return list(project.traces.order_by("pk").values_list("risk", flat=True))


@pytest.fixture
def install(monkeypatch):
    """As an upgrade and a restart would."""

    def install(version, detect):
        monkeypatch.setattr(plugins, "installed", lambda: (Detector("extra", version, detect),))
        setups._parse.cache_clear()

    yield install
    setups._parse.cache_clear()


def test_a_new_rule_rescores_without_touching_counters_or_other_findings(project, upload):
    upload(project, [benign(), leaking()])
    counters, rows = list(Upload.objects.values()), list(StoredFinding.objects.values())

    save_rule(project.pk, MEMO, new=True)
    assert risks(project) == ["Memo", "DataLeak"]
    assert StoredFinding.objects.filter(main=True).count() == 2

    delete_rule(project.pk, MEMO)
    assert risks(project) == ["", "DataLeak"]
    assert (list(Upload.objects.values()), list(StoredFinding.objects.values())) == (counters, rows)


def test_a_finding_keeps_its_row_through_a_suppression_but_is_new_once_it_is_raised(project, upload):
    save_rule(project.pk, MEMO, new=True)
    upload(project, [benign()])
    row, suppression = StoredFinding.objects.get(risk="Memo"), Suppression("Expected.", risk="Memo")

    add_suppression(project.pk, suppression)
    assert risks(project) == [""]
    assert StoredFinding.objects.get(pk=row.pk).severity == Severity.info
    delete_suppression(project.pk, suppression.id)
    save_rule(project.pk, replace(MEMO, severity="high"), new=False)

    assert risks(project) == ["Memo"]
    raised = StoredFinding.objects.get(risk="Memo")
    assert raised.pk > row.pk
    assert raised.severity == project.traces.get().severity == Severity.high


def test_a_switch_rescores_and_a_repeat_queues_nothing(project, upload):
    save_rule(project.pk, MEMO, new=True)
    upload(project, [benign()])
    switch(project.pk, "rule:Memo", on=False)
    assert risks(project) == [""]
    switch(project.pk, "rule:Memo", on=False)
    assert not Job.objects.exists()


def test_added_findings_outlast_rescoring_until_they_are_taken_back(project, upload):
    pk = upload(project, [benign()]).traces.get().pk
    [row] = jobs.add_findings(pk, [NOTED])
    assert (jobs.add_findings(pk, [NOTED]), row.quote) == ([row], "Open")

    save_rule(project.pk, MEMO, new=True)
    assert risks(project) == ["Noted"]
    jobs.remove_findings(pk, list(StoredFinding.objects.values_list("pk", flat=True)))
    assert risks(project) == ["Memo"]


def test_an_upgrade_rescores_once_and_can_clear_an_error(project, upload, install):
    install(1, lambda trace: 1 / 0)
    accepted = upload(project, [benign()])
    jobs.rescore_outdated()
    assert (accepted.errored, jobs.rescoring(project.pk).count()) == (1, 0)

    install(2, lambda trace: [replace(NOTED)])
    jobs.rescore_outdated()

    assert risks(project) == ["Noted"]
    assert (project.traces.get().status, project.traces.get().detector_errors.count()) == (StoredTrace.Status.SCORED, 0)


def test_a_detector_that_starts_crashing_keeps_its_findings(project, upload, install):
    install(1, lambda trace: [replace(NOTED)])
    upload(project, [benign()])
    install(2, lambda trace: 1 / 0)
    jobs.rescore_outdated()
    assert (risks(project), project.traces.get().status) == (["Noted"], StoredTrace.Status.ERRORED)


def test_a_change_made_while_a_batch_is_scanned_reaches_that_batch(project, upload, monkeypatch):
    def scan(trace, detectors, real=scanner.scan):
        if not jobs.project_scanner(project.pk).rules:
            save_rule(project.pk, MEMO, new=True)
            ledger.work()  # the rescoring passes the trace while it is still pending
        return real(trace, detectors)

    monkeypatch.setattr(scanner, "scan", scan)
    assert upload(project, [benign()]).scored == 1
    assert risks(project) == ["Memo"]


def test_a_trace_that_keeps_killing_its_worker_on_rescoring_ends_up_errored(project, upload):
    pk = upload(project, [leaking()]).traces.get().pk
    ledger.enqueue(JobKind.RESCORE, project.pk, trace_ids=[pk])
    Job.objects.update(strikes=jobs.TRACE_STRIKES)
    assert (risks(project), project.traces.get().status) == (["DataLeak"], StoredTrace.Status.ERRORED)


def test_a_scanner_costs_one_query(project, django_assert_num_queries):
    save_rule(project.pk, MEMO, new=True)
    with django_assert_num_queries(2):
        assert jobs.project_scanner(project.pk) is jobs.project_scanner(project.pk)
