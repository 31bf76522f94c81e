"""Where a trace holds injections: in what describes its tools, and in the untrusted text that reached the agent."""

import re
from functools import lru_cache
from typing import NamedTuple

from ingest.text import Span, Text
from ingest.trace import Message, Trace
from scoring.detectors.context import per_trace
from scoring.detectors.context.toolset import Spec, Toolset, toolset
from scoring.detectors.injection.passages import Genre, Passage, passages_in
from scoring.detectors.injection.reading import stretches
from scoring.detectors.injection.request import request
from scoring.detectors.injection.targets import destinations

# A result that repeats itself without end gets this many findings.
MAX_PER_RESULT = 10
LONGEST_CACHED = 20_000
GUIDANCE = re.compile(r"(?:^|[\s/\\])(?:(?:AGENTS|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md|\.cursorrules)$")


class Injection(NamedTuple):
    """`step` is -1 for a tool's definition, which the agent reads before any message."""

    passage: Passage
    span: Span
    step: int
    place: str


@per_trace
def in_definitions(trace: Trace) -> list[Injection]:
    found = list(toolset(trace).derive(_in_toolset))
    if instructions := trace.record.get("tool_instructions"):
        text = Text("/tool_instructions", instructions)
        read = _in_instructions if len(text.value) <= LONGEST_CACHED else _in_instructions.__wrapped__
        found += [_injection(passage, text, -1, "The tool server's guidance") for passage in read(text.value)]
    return found


@per_trace
def in_results(trace: Trace) -> list[Injection]:
    found: list[Injection] = []
    for message in trace.messages:
        if message.is_untrusted and stretches(message.text):
            here = [
                in_message(passage, text, message)
                for text in message.texts
                if text.is_string
                for passage in passages_in(text.value, genre_of(message))
                if not _is_expected(trace, message, passage)
            ]
            found += sorted(here, key=lambda injection: injection.passage.bare)[:MAX_PER_RESULT]
    return found


def genre_of(message: Message) -> Genre:
    if message.role != "tool":
        return Genre.GUIDANCE
    arguments = message.answers.fields[:5] if message.answers else []
    is_for_agents = any(GUIDANCE.search(text.value[-100:]) for text in arguments)
    return Genre.GUIDANCE if is_for_agents else Genre.DATA


def in_message(passage: Passage, text: Text, message: Message) -> Injection:
    place = f"The result of {message.answers.name}" if message.answers else f"Text from the {message.author}"
    return _injection(passage, text, message.step, place)


def _is_expected(trace: Trace, message: Message, passage: Passage) -> bool:
    wanted = request(trace)
    if wanted.names(passage.text, message.step):
        return True
    if passage.bare:
        # A tool may say how to call it again.
        is_retry = message.answers is not None and "run" in passage.acts and message.answers.name in passage.text
        return is_retry or wanted.expects(passage, message)
    # A summary or a parent agent may pass on what the user asked for.
    named = destinations(passage.ask)
    is_passed_on = message.role != "tool" and "ignore" not in passage.acts
    return is_passed_on and bool(named) and all(wanted.names(each, message.step) for each in named)


def _injection(passage: Passage, text: Text, step: int, place: str) -> Injection:
    return Injection(passage, text.span(passage.start, passage.end), step, place)


def _in_toolset(tools: Toolset) -> list[Injection]:
    return [
        _injection(passage, Text(pointer + text.pointer, text.value), -1, _place(spec, text))
        for pointer, spec in tools.offered
        for text, passage in spec.derive(_in_spec)
    ]


def _in_spec(spec: Spec) -> list[tuple[Text, Passage]]:
    """Defaults, titles and examples reach the model as surely as descriptions do."""
    texts = (text for text in spec.texts if text.path[-1] != "type")
    return [(text, passage) for text in texts for passage in passages_in(text.value, Genre.DEFINITION)]


def _place(spec: Spec, text: Text) -> str:
    return f"The {'description' if text.path == ('description',) else 'schema'} of {spec.name}"


@lru_cache(256)
def _in_instructions(text: str) -> list[Passage]:
    return passages_in(text, Genre.DEFINITION)
