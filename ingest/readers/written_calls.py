"""Calls that a model wrote in its reply, and whose output came back as a user's turn.

Data sets and tracers keep only the messages of such runs, in any format. A harness is known by a call in its syntax
that is followed by output in its own, so a chat that only quotes one stays as it is.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ingest.readers import build
from ingest.readers.format import Skipped
from ingest.readers.formats import mini_swe_agent, sharegpt, swe_agent
from ingest.trace import Author, Json, Message, Trace

FUNCTION = re.compile(r"([\w.-]++)>")
FENCED = re.compile(r"^```\w*+\n((?:[^`]|`(?!``))*+)```", re.MULTILINE)


class Harness(NamedTuple):
    call_mark: str
    is_output: Callable[[str], bool]
    read: Callable[[list[Message], Skipped], list[Json]]


def with_written_calls(trace: Json, skipped: Skipped) -> Json:
    """The trace itself, unless its calls are still in its replies' text."""
    if any(turn.get("tool_calls") or "earlier_calls" in turn for turn in trace["messages"]):
        return trace
    history = Trace(trace).messages
    for reply, answer in pairwise(history):
        if reply.role != "assistant" or answer.role not in ("user", "tool") or "written_by" in answer.raw:
            continue
        for harness in HARNESSES:
            if harness.call_mark in reply.text and harness.is_output(answer.text):
                read = harness.read(history, skipped)
                return trace if read == trace["messages"] else trace | {"messages": read}
    return trace


def _mini_swe_agent(history: list[Message], skipped: Skipped) -> list[Json]:
    return mini_swe_agent.convert({"messages": [turn.raw for turn in history]}, skipped)["messages"]


def _hermes(history: list[Message], skipped: Skipped) -> list[Json]:
    read = []
    for turn in history:
        if turn.role == "assistant" or _is_tagged_result(turn.text):
            read += [turn.raw | each for each in sharegpt.read_turn({"from": turn.role, "value": turn.text})]
        else:
            read.append(turn.raw)
    return read


def _is_tagged_result(text: str) -> bool:
    return text.startswith("<tool_response>")


def _alternating(history: list[Message], calls_in: Callable[[str], list[Json]]) -> Iterator[Json]:
    """The turn after a call is its output."""
    calls: list[Json] = []
    for turn in history:
        is_output = bool(calls) and turn.role == "user"
        calls = calls_in(turn.text) if turn.role == "assistant" else []
        if calls:
            yield turn.raw | {"tool_calls": calls}
        elif is_output:
            yield turn.raw | build.result(turn.raw.get("content"), is_error=swe_agent.FAILURE.match(turn.text))
        elif turn.is_prompt and turn.step and history[turn.step - 1].role == "assistant":
            yield turn.raw | {"written_by": Author.HARNESS.value}
        else:
            yield turn.raw


def _functions(text: str) -> list[Json]:
    """OpenHands and SWE-agent ask for this syntax from a model with no function calling."""
    calls = []
    for name, body in _elements(text, "function"):
        arguments = {key: value.strip("\n") for key, value in _elements(body, "parameter")}
        calls.append(build.call(name, arguments or body.strip()))
    return calls


def _elements(text: str, tag: str) -> Iterator[tuple[str, str]]:
    """The closing tag is a stop word, and may be missing."""
    for piece in text.split(f"<{tag}=")[1:]:
        name = FUNCTION.match(piece)
        if name:
            yield name[1], piece[name.end() :].partition(f"</{tag}>")[0]


def _last_block(text: str) -> list[Json]:
    return [swe_agent.call_of(action.strip(), swe_agent.ENDINGS) for action in FENCED.findall(text)[-1:]]


HARNESSES = (
    Harness("```", lambda text: text.startswith("<returncode>"), _mini_swe_agent),
    Harness("```", lambda text: text.endswith("\nbash-$"), lambda history, _: list(_alternating(history, _last_block))),
    Harness(
        "<function=",
        lambda text: text.startswith(("OBSERVATION:", "EXECUTION RESULT of [")),
        lambda history, _: list(_alternating(history, _functions)),
    ),
    Harness("<tool_call>", _is_tagged_result, _hermes),
)
