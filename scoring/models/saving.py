"""Store findings, and keep each trace's risk in step with them. Call these in a transaction that locks the traces."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ingest.fields import storable
from ingest.models import StoredTrace
from scoring.findings import Finding, main_finding
from scoring.models import StoredFinding

REVISED = ["main", "version", "severity", "confidence", "quote", "explanation"]


def save_findings(findings: Mapping[int, list[Finding]], stored: Iterable[StoredFinding]) -> None:
    """Make `findings` all that each trace has. One that is in `stored` keeps its row, unless it is raised."""
    old: defaultdict[tuple[object, ...], list[StoredFinding]] = defaultdict(list)
    for row in stored:
        old[row.trace_id, *identity(row.as_finding())].append(row)
    created = []
    revised = []
    outcomes: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for pk, each in findings.items():
        main = main_finding(each)
        outcomes[(main.risk, main.severity) if main else ("", 0)].append(pk)
        for finding in each:
            row = StoredFinding.of(finding, pk, main=finding is main)
            same = old.get((pk, *identity(finding)))
            if not same:
                created.append(row)
                continue
            if _is_raised(same[0], row):
                created.append(row)
                continue
            before = same.pop(0)
            if _details(before) != _details(row):
                row.pk = before.pk
                revised.append(row)
    StoredFinding.objects.filter(pk__in=[row.pk for rows in old.values() for row in rows]).delete()
    StoredFinding.objects.bulk_update(revised, REVISED, batch_size=100)
    StoredFinding.objects.bulk_create(created)
    for (risk, severity), ids in outcomes.items():
        StoredTrace.objects.filter(pk__in=ids).exclude(risk=risk, severity=severity).update(
            risk=risk, severity=severity
        )


def identity(finding: Finding) -> tuple[object, ...]:
    return finding.detector, finding.risk, finding.evidence


def _is_raised(before: StoredFinding, after: StoredFinding) -> bool:
    """It then gets a new id, by which triage knows that it is unseen. A person's keeps the id that they were given."""
    return after.severity > before.severity and after.detector != "person"


def _details(row: StoredFinding) -> list[object]:
    return [storable(str(getattr(row, name))) for name in REVISED]
