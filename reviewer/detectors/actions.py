"""Change which detectors a project runs. Each change that matters rescores its traces."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.db.models import Count

from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.web.errors import Refused
from scoring.custom.patterns import SetupError
from scoring.custom.rules import Rule
from scoring.custom.scanner import Scanner
from scoring.custom.suppressions import Suppression
from scoring.detectors import DETECTORS
from scoring.findings import Detector, Severity
from scoring.jobs import change_setup
from scoring.models import DetectorError, StoredFinding


@dataclass(frozen=True)
class Standing:
    """A detector, with how many of the traces that a member can see it flags and has failed on."""

    detector: Detector
    origin: str
    on: bool
    flagged: int
    errors: int


def standings(member: Member, scanner: Scanner) -> list[Standing]:
    traces = visible_traces(member).filter(current=True)
    findings = StoredFinding.objects.filter(trace__in=traces, severity__gt=Severity.info).order_by()
    flagged = dict(findings.values_list("detector").annotate(Count("trace", distinct=True)))
    errors = dict(DetectorError.objects.filter(trace__in=traces).values_list("detector").annotate(Count("trace")))
    origins = {each.name: "built-in" for each in DETECTORS} | {rule.detector.name: "rule" for rule in scanner.rules}
    return [
        Standing(
            each,
            origins.get(each.name, "installed"),
            each.name not in scanner.off,
            flagged.get(each.name, 0),
            errors.get(each.name, 0),
        )
        for each in scanner.available
    ]


def switch(project_id: int, name: str, on: bool) -> None:
    def change(scanner: Scanner) -> Scanner:
        if all(detector.name != name for detector in scanner.available):
            raise Refused(f"There is no detector named {name}.")
        return replace(scanner, off=tuple(sorted({*scanner.off} - {name} if on else {*scanner.off, name})))

    _change(project_id, change)


def save_rule(project_id: int, rule: Rule, *, new: bool) -> None:
    def change(scanner: Scanner) -> Scanner:
        rules = {each.name: each for each in scanner.rules}
        if new and rule.name in rules:
            raise Refused(f"There is already a rule named {rule.name}.")
        return replace(scanner, rules=tuple((rules | {rule.name: rule}).values()))

    _change(project_id, change)


def delete_rule(project_id: int, rule: Rule) -> None:
    def change(scanner: Scanner) -> Scanner:
        off = tuple(name for name in scanner.off if name != rule.detector.name)
        return replace(scanner, off=off, rules=tuple(each for each in scanner.rules if each.name != rule.name))

    _change(project_id, change)


def add_suppression(project_id: int, suppression: Suppression) -> None:
    _change(project_id, lambda old: replace(old, suppressions=tuple(dict.fromkeys((*old.suppressions, suppression)))))


def delete_suppression(project_id: int, suppression_id: str) -> None:
    def change(scanner: Scanner) -> Scanner:
        return replace(scanner, suppressions=tuple(each for each in scanner.suppressions if each.id != suppression_id))

    _change(project_id, change)


def _change(project_id: int, change: Callable[[Scanner], Scanner]) -> None:
    try:
        change_setup(project_id, change)
    except SetupError as error:
        raise Refused(error.message) from error
