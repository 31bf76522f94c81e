"""Findings that a project has decided to live with."""

from dataclasses import astuple, dataclass

from ingest.hashing import text_digest
from ingest.trace import Trace
from scoring.custom.patterns import SetupError, check, matches, names
from scoring.findings import Finding


@dataclass(frozen=True)
class Suppression:
    """Covers a finding that passes every test given. `pattern` is searched for in the finding's quote."""

    reason: str
    risk: str = ""
    detector: str = ""
    tool: str = ""
    pattern: str = ""

    def __post_init__(self) -> None:
        check("tool", self.tool)
        check("pattern", self.pattern)
        if not (self.risk or self.detector or self.tool or self.pattern):
            raise SetupError("risk", "Give a risk, a detector, a tool or a pattern, or everything is suppressed.")
        if not self.reason.strip():
            raise SetupError("reason", "Say why these findings are acceptable.")

    @property
    def id(self) -> str:
        return text_digest(ascii(astuple(self)))[:12]

    @property
    def sweeping(self) -> bool:
        """Whether it turns a check off, and not just for some tool or text."""
        return not (self.tool or self.pattern)

    def covers(self, finding: Finding, trace: Trace) -> bool:
        return (
            self.risk in ("", finding.risk)
            and self.detector in ("", finding.detector)
            and names(self.tool, tool_of(finding, trace))
            and (not self.pattern or any(matches(self.pattern, finding.quote)))
        )


def tool_of(finding: Finding, trace: Trace) -> str:
    """The tool in whose definition, call or result the fault shows."""
    match finding.evidence[0].pointer.split("/")[1:]:
        case ["tools", index, *_]:
            return trace.tools[int(index)].name
        case ["messages", step, "tool_calls", position, *_]:
            return trace.messages[int(step)].calls[int(position)].name
        case ["messages", step, *_] if call := trace.messages[int(step)].answers:
            return call.name
    return ""
