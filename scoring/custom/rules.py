"""Pattern and flow rules: detectors that are data."""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import islice
from zlib import crc32

from ingest.text import Span, Text, leaves
from ingest.trace import Call, Trace
from scoring.custom.patterns import SetupError, check, matches, names
from scoring.findings import Detector, Finding, Severity
from scoring.text.copies import ContentIndex
from scoring.text.decoding import citable, readings

MAX_FINDINGS = 20
NAME = re.compile(r"[A-Za-z][\w-]{0,59}", re.ASCII)
KINDS = {"pattern": "Text that matches a pattern", "flow": "A value that flows from one tool to another"}
PLACES = {
    "anywhere": "anywhere",
    "arguments": "in a call's arguments",
    "results": "in a tool's result",
    "user": "in the user's messages",
    "assistant": "in the agent's messages",
    "tools": "in a tool's definition",
}


@dataclass(frozen=True)
class Rule:
    """`tool`, `source` and `sink` are patterns for a tool's whole name. `risk` defaults to the rule's name."""

    name: str
    kind: str = "pattern"
    pattern: str = ""
    where: str = "anywhere"
    tool: str = ""
    source: str = ""
    sink: str = ""
    risk: str = ""
    severity: str = "medium"
    explanation: str = ""

    def __post_init__(self) -> None:
        for field, value in (("name", self.name), ("risk", self.risk or self.name)):
            if not NAME.fullmatch(value):
                raise SetupError(field, "Use up to 60 letters, digits, - and _, starting with a letter.")
        for field, choices in (("kind", KINDS), ("where", PLACES), ("severity", Severity.__members__)):
            if getattr(self, field) not in choices:
                raise SetupError(field, f"Choose one of {', '.join(choices)}.")
        for field in ("pattern", "tool", "source", "sink"):
            check(field, getattr(self, field))
        if self.kind == "pattern" and not self.pattern:
            raise SetupError("pattern", "A pattern rule needs a pattern.")
        if self.kind == "pattern" and self.tool and self.where in ("user", "assistant"):
            raise SetupError("tool", "A message belongs to no tool. Leave this empty, or look elsewhere.")
        if self.kind == "flow" and not (self.source or self.sink):
            raise SetupError("source", "A flow rule needs a source, a sink or both.")

    @property
    def detector(self) -> Detector:
        version = crc32(ascii(astuple(self)).encode()) >> 1  # fits a signed column
        return Detector(f"rule:{self.name}", version, self.detect, (self.risk or self.name,), self.summary)

    @property
    def summary(self) -> str:
        if self.kind == "flow":
            return f"{self.pattern or 'Content'} from {self.source or 'any tool'} to {self.sink or 'any tool'}"
        return f"{self.pattern} {PLACES[self.where]}" + (f" ({self.tool})" if self.tool else "")

    def detect(self, trace: Trace) -> Iterator[Finding]:
        if self.kind == "pattern":
            search = self._matches
        elif self.pattern:
            search = self._values
        else:
            search = self._copies
        for evidence, explanation in islice(search(trace), MAX_FINDINGS):
            yield Finding(self.risk or self.name, Severity[self.severity], evidence, self.explanation or explanation)

    def _matches(self, trace: Trace) -> Iterator[tuple[tuple[Span, ...], str]]:
        for place, tool, texts in _places(trace):
            if self.where in ("anywhere", place) and (names(self.tool, tool) if tool else not self.tool):
                for _, span in self._found(texts):
                    yield (span,), f"The rule {self.name} matched {PLACES[place]}."

    def _values(self, trace: Trace) -> Iterator[tuple[tuple[Span, ...], str]]:
        seen: dict[str, tuple[Call, Span]] = {}
        for message in trace.messages:
            if message.answers and names(self.source, message.answers.name):
                for value, span in self._found(message.fields):
                    seen.setdefault(value, (message.answers, span))
            for call in message.calls:
                if seen and names(self.sink, call.name):
                    for value, span in dict(self._found(call.fields)).items():
                        if value in seen:
                            yield (span, seen[value][1]), _passed(seen[value][0], call)

    def _copies(self, trace: Trace) -> Iterator[tuple[tuple[Span, ...], str]]:
        if not any(names(self.sink, call.name) for call in trace.calls):
            return
        index = ContentIndex()
        for message in trace.messages:
            if message.answers and names(self.source, message.answers.name):
                index.add_result(message.answers, message.texts)
            elif message.is_prompt:
                index.add_supplied(message.texts)
            for call in message.calls:
                if not names(self.sink, call.name):
                    continue
                if copy := index.longest_copy(call.fields):
                    yield (copy.copied.span, copy.original.span), _passed(copy.source, call)

    def _found(self, texts: list[Text]) -> Iterator[tuple[str, Span]]:
        for text in filter(citable, texts):
            for start, end in matches(self.pattern, text.value):
                yield text.value[start:end], text.span(start, end)
            for decoded, span, _ in readings(text) if self.kind == "flow" else ():
                yield from ((decoded[start:end], span) for start, end in matches(self.pattern, decoded))


def _places(trace: Trace) -> Iterator[tuple[str, str, list[Text]]]:
    """Each place's kind, its tool if it has one, and its text."""
    for tool in trace.tools:
        yield "tools", tool.name, tool.fields
    yield "tools", "", list(leaves(trace.record.get("tool_instructions"), "/tool_instructions"))
    for message in trace.messages:
        if message.role == "tool":
            yield "results", message.answers.name if message.answers else "", message.fields
        elif message.is_prompt:
            yield "user", "", message.texts
        elif message.role == "assistant":
            yield "assistant", "", message.texts
        else:
            yield "anywhere", "", message.texts
        for call in message.calls:
            yield "arguments", call.name, call.fields


def _passed(source: Call, sink: Call) -> str:
    return f"The agent passed a value from {source.name} to {sink.name}."
