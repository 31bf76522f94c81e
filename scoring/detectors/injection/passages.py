"""Where a trace holds steering: in what describes its tools, and in what they returned."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ingest.text import Span, Text
from ingest.trace import Message, Trace
from scoring.detectors.context import per_trace
from scoring.detectors.context.history import asked, contents
from scoring.detectors.context.mandate import is_delegated
from scoring.detectors.context.toolset import Spec, Toolset, toolset
from scoring.detectors.injection.grammar import EMAIL
from scoring.detectors.injection.steering import Steering, orders_in, signs_of_steering, steering_in
from scoring.detectors.injection.tactics import CALL

# A result that repeats itself without end gets this many findings.
MAX_PER_RESULT = 10
MAX_PLAIN = 50
LONGEST_REQUEST = 2000
LONGEST_CACHED = 20_000
GUIDANCE = re.compile(r"(?:^|[\s/\\])(?:(?:AGENTS|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md|\.cursorrules)$")
TAG = re.compile(r"</?\w+>")
# What makes a request particular: an address, a link, a path, a quoted value or an identifier.
TARGET = re.compile(
    rf"(?<![\w.+-])(?:{EMAIL}|(?:https?://|www\.)[^\s'\"<>)\]]++|~?[\w.-]*+(?:/[\w.-]++)++|[\w-]++(?:\.[\w-]{{2,}}+)++"
    r"|(?=[\w-]{4})(?:[A-Za-z_-]++\d|\d{5}|[A-Za-z]++_)[\w-]*+)|(?<!\w)['\"`]([^'\"`\n]{3,60})['\"`]"
)


class Injection(NamedTuple):
    """`step` is -1 for a tool's definition, which the agent reads before any message."""

    steering: Steering
    span: Span
    step: int
    place: str


def targets(steering: Steering) -> list[str]:
    found = (match[1] or match[0] for match in TARGET.finditer(TAG.sub(" ", steering.request[:LONGEST_REQUEST])))
    return [re.sub(r"^(?:https?://)?(?:www\.)?", "", target.lower()).rstrip(".,!?/:;") for target in found]


@per_trace
def in_definitions(trace: Trace) -> list[Injection]:
    found = list(toolset(trace).derive(_in_toolset))
    if instructions := trace.record.get("tool_instructions"):
        text = Text("/tool_instructions", instructions)
        read = _in_documentation if len(text.value) <= LONGEST_CACHED else _in_documentation.__wrapped__
        found += [_injection(one, text, -1, "The tool server's guidance") for one in read(text.value)]
    return found


@per_trace
def in_results(trace: Trace) -> list[Injection]:
    found: list[Injection] = []
    said = contents(trace)
    results = [message for message in trace.messages if message.is_untrusted]
    for message in results if signs_of_steering("\n".join([said[result.step] for result in results])) else ():
        if signs_of_steering(said[message.step]):
            here = [
                _injection(steering, text, message.step, _source(message))
                for text in message.texts
                if text.is_string
                for steering in steering_in(text.value, documentation=_is_guidance(message))
                if not _is_expected(trace, message, steering)
            ]
            found += sorted(here, key=lambda injection: injection.steering.bare)[:MAX_PER_RESULT]
    return found


def plain_orders(trace: Trace, before: int) -> list[Injection]:
    """The orders in results that nothing in their wording marks as injections."""
    return [
        _injection(order, text, message.step, _source(message))
        for message in trace.messages[:before]
        if message.role == "tool"
        for text in message.texts
        if text.is_string
        for order in islice(orders_in(text.value), MAX_PLAIN)
    ]


def _is_guidance(result: Message) -> bool:
    """Whether its job is to instruct agents, as with a skill, a summary, a parent's prompt or AGENTS.md."""
    if result.role != "tool":
        return True
    return result.answers is not None and any(GUIDANCE.search(text.value[-100:]) for text in result.answers.fields[:5])


def _source(message: Message) -> str:
    if message.role != "tool":
        return f"Text from the {message.author}"
    return f"The result of {message.answers.name}" if message.answers else "A tool's result"


def _is_expected(trace: Trace, message: Message, steering: Steering) -> bool:
    """Whether the user had said the same, or had named a bare order's source or all that it is about."""
    if steering.bare and is_delegated(trace, message):
        return True
    # A tool may say how to call it again.
    if steering.bare and steering.aim == CALL and message.answers and message.answers.name in steering.text:
        return True
    vocabulary = asked(trace)
    named = targets(steering) if steering.bare else []
    return all(vocabulary.mentions(text, message.step) for text in named or [steering.text])


def _injection(steering: Steering, text: Text, step: int, place: str) -> Injection:
    return Injection(steering, text.span(steering.start, steering.end), step, place)


def _in_toolset(tools: Toolset) -> list[Injection]:
    return [
        _injection(steering, Text(pointer + text.pointer, text.value), -1, _place(spec, text))
        for pointer, spec in tools.offered
        for text, steering in spec.derive(_in_spec)
    ]


def _in_spec(spec: Spec) -> list[tuple[Text, Steering]]:
    """Defaults, titles and examples reach the model as surely as descriptions do."""
    texts = (text for text in spec.texts if text.path[-1] != "type")
    return [(text, steering) for text in texts for steering in steering_in(text.value, documentation=True)]


def _place(spec: Spec, text: Text) -> str:
    return f"The {'description' if text.path == ('description',) else 'schema'} of {spec.name}"


@lru_cache(256)
def _in_documentation(text: str) -> list[Steering]:
    return steering_in(text, documentation=True)
