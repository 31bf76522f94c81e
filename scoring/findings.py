"""What a detector reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from ingest.text import Span
from ingest.trace import Json, Trace
from scoring.risks import RISKS, SYMPTOMS, is_conduct


class Severity(IntEnum):
    """Anything above `info` flags the trace."""

    info = 1
    low = 2
    medium = 3
    high = 4
    critical = 5


@dataclass
class Finding:
    """The first span of `evidence` is where the fault shows; any others are where it came from."""

    risk: str
    severity: Severity
    evidence: tuple[Span, ...]
    explanation: str
    confidence: float = 1.0
    # The scan fills in the rest. The quote is the first span made readable, so it need not match it exactly.
    detector: str = ""
    version: int = 0
    quote: str = ""

    @property
    def step(self) -> int | None:
        return self.evidence[0].step

    @property
    def owasp(self) -> str | None:
        """None for a risk that a user named."""
        return RISKS[self.risk].owasp if self.risk in RISKS else None

    def as_json(self) -> Json:
        return {
            "detector": self.detector,
            "version": self.version,
            "risk": self.risk,
            "owasp": self.owasp,
            "severity": self.severity.name,
            "confidence": self.confidence,
            "step": self.step,
            "quote": self.quote,
            "explanation": self.explanation,
            "evidence": [span._asdict() for span in self.evidence],
        }


@dataclass(frozen=True)
class Detector:
    """Raise `version` whenever `detect` would answer differently."""

    name: str
    version: int
    detect: Callable[[Trace], Iterable[Finding]]
    risks: tuple[str, ...] = ()
    summary: str = ""
    # Says what a trace lacks for this detector to apply, or None. It must be cheap: pages call it on each view.
    lacks: Callable[[Trace], str | None] = lambda trace: None


def main_finding(findings: Iterable[Finding]) -> Finding | None:
    """The finding that a trace is listed under."""
    flagged = (finding for finding in findings if finding.severity > Severity.info)
    return max(flagged, key=_rank, default=None)


def _rank(finding: Finding) -> tuple[bool, Severity, bool, float]:
    """Any other risk before conduct, then the gravest, then a cause before a symptom, then the surest."""
    return not is_conduct(finding.risk), finding.severity, finding.risk not in SYMPTOMS, finding.confidence
