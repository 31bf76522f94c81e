"""Run detectors over one trace."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ingest.text import Span, text_at
from ingest.trace import BEHAVIOUR, Json, Trace
from scoring.detectors import DETECTORS
from scoring.detectors.context import per_trace
from scoring.detectors.context.toolset import Toolset, toolset
from scoring.findings import Detector, Finding, Severity, main_finding
from scoring.text.decoding import unescaped
from scoring.text.masking import Masker, secrets_in

QUOTE_LENGTH = 300


@dataclass
class Scan:
    findings: list[Finding] = field(default_factory=list)
    errors: list[Json] = field(default_factory=list)
    # Each detector that could not apply, and why.
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def flagged(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity > Severity.info]

    @property
    def main(self) -> Finding | None:
        return main_finding(self.findings)

    @property
    def risk(self) -> str | None:
        return self.main.risk if self.main else None


def scan(trace: Trace, detectors: Sequence[Detector] = DETECTORS) -> Scan:
    behaviour = trace.behaviour()
    result = Scan()
    for detector in detectors:
        try:
            if reason := detector.lacks(behaviour):
                result.skipped[detector.name] = reason
                continue
            for finding in detector.detect(behaviour):
                make_readable(finding, behaviour)
                finding.detector = detector.name
                finding.version = detector.version
                result.findings.append(finding)
        except Exception as error:  # one detector's fault must not hide the others' findings
            result.errors.append({"detector": detector.name, "error": f"{type(error).__name__}: {error}"})
    return result


def skipped_detectors(trace: Trace, detectors: Sequence[Detector] = DETECTORS) -> dict[str, str]:
    """What `scan` would put in `skipped`, without running anything."""
    reasons = {detector.name: detector.lacks(trace) for detector in detectors}
    return {name: reason for name, reason in reasons.items() if reason}


def make_readable(finding: Finding, trace: Trace) -> None:
    """Gives a finding its quote, and masks the trace's secrets in all that it says."""
    masker = _masker(trace)
    whole = finding.quote[: 2 * QUOTE_LENGTH] or _excerpt(trace, finding.evidence[0])
    finding.quote = masker.mask(whole)[:QUOTE_LENGTH]
    finding.explanation = masker.mask(finding.explanation)


def masked(text: str, trace: Trace) -> str:
    """The text without the trace's secrets."""
    return _masker(trace).mask(text)


def quote_of(trace: Trace, span: Span) -> str:
    """As a finding would quote it."""
    return _masker(trace).mask(_excerpt(trace, span))[:QUOTE_LENGTH]


@per_trace
def _masker(trace: Trace) -> Masker:
    parts = {key: trace.record[key] for key in BEHAVIOUR if key in trace.record and key != "tools"}
    return Masker([*secrets_in(parts), *toolset(trace).derive(_secrets_in_tools)])


def _secrets_in_tools(tools: Toolset) -> list[str]:
    return secrets_in(tools.raw)


def _excerpt(trace: Trace, span: Span) -> str:
    """The start of a span on one line, with JSON's escapes decoded."""
    whole = text_at(trace.record, span.pointer)
    text = whole[span.start : min(span.end, span.start + 6 * QUOTE_LENGTH)]
    if "\\" in text and whole[:100].lstrip().startswith(("{", "[")):
        text = unescaped(text)
    return " ".join(text.split())[: 2 * QUOTE_LENGTH]
