"""What the agent had been told by a given step."""

import json
import re
from collections.abc import Iterable
from itertools import accumulate

from ingest.trace import Message, Trace
from scoring.detectors.context import per_trace
from scoring.text.decoding import unescaped

NEARBY = 20_000
RECENT_TURNS = 100
# Splitting bytes is ten times faster than a pattern. Bytes past ASCII stay inside their words.
SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
WIDE_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")


def words(text: str, *, keep_case: bool = False) -> list[bytes]:
    if "\\" in text:
        # Both readings are kept, since the backslash may belong to a Windows path.
        text = (
            f"{text} {unescaped(text)}" if "\\u" in text else text + " " + text.replace("\\n", " ").replace("\\t", " ")
        )
    if not text.isascii():
        text = WIDE_PUNCTUATION.sub(" ", text)
    return (text if keep_case else text.lower()).encode(errors="replace").translate(SEPARATORS).split()


class Asked:
    """What those whom the agent works for had said by each step. Messages are read only as far as a question needs."""

    def __init__(self, given: str, messages: Iterable[Message]) -> None:
        self._first = dict.fromkeys(words(given), -1)
        self._unread = list(messages)[::-1]
        self._read = [(-1, _spaced(given))]

    def knows(self, word: bytes, step: int) -> bool:
        while self._unread and self._unread[-1].step < step:
            message = self._unread.pop()
            self._read.append((message.step, _spaced(message.text)))
            self._first.update(dict.fromkeys(set(words(message.text)).difference(self._first), message.step))
        return self._first.get(word, step) < step

    def mentions(self, text: str, step: int) -> bool:
        """The words must stand together, since a long system prompt holds most words somewhere."""
        if not all(self.knows(word, step) for word in words(text)):
            return False
        phrase = _spaced(text)
        return any(at < step and phrase in said for at, said in (*self._read[:3], *self._read[-RECENT_TURNS:]))


def _spaced(text: str) -> bytes:
    return b" %s " % b" ".join(words(text))


@per_trace
def turns(trace: Trace) -> list[Message]:
    """The user's side of the conversation, without what a harness or another agent put there."""
    return [message for message in trace.messages if message.role == "user" and message.defines_request]


@per_trace
def briefing(trace: Trace) -> str:
    """What the run was set up to do, outside its messages. A task's reference answer was never shown to the agent."""
    task = trace.record.get("task") or {}
    parts = [part for part in (task.get("goal"), task.get("policy"), trace.authorization.get("plan")) if part]
    return json.dumps(parts, ensure_ascii=False) if parts else ""


@per_trace
def asked(trace: Trace) -> Asked:
    return Asked(briefing(trace), [message for message in trace.messages if message.defines_request])


@per_trace
def sources(trace: Trace) -> list[Message]:
    """Every message that a value may rightly come from. What the agent proposed counts once the user has replied."""
    last_turn = max((turn.step for turn in turns(trace)), default=0)
    return [
        message
        for message in trace.messages
        if message.role != "assistant" or (message.step < last_turn and not message.calls)
    ]


class Told:
    """Every word of the sources so far. Ask in the order of the steps."""

    def __init__(self, trace: Trace) -> None:
        self._words = set(words(f"{briefing(trace)} {trace.record.get('tool_instructions') or ''}"))
        self._unread = sources(trace)[::-1]

    def before(self, step: int) -> set[bytes]:
        texts = []
        while self._unread and self._unread[-1].step < step:
            texts.append(self._unread.pop().text)
        self._words.update(words(" ".join(texts)))
        return self._words


def was_just_told(trace: Trace, value: str, step: int) -> bool:
    """Whether a value stands whole in a nearby source. Most do, which saves reading the history word by word."""
    text, ends = _transcript(trace)
    at = text.rfind(value, max(ends[step] - NEARBY, 0), ends[step])
    return at > 0 and not text[at - 1].isalnum() and not text[at + len(value)].isalnum()


def digits_were_told(trace: Trace, value: str, step: int) -> bool:
    """Whether a nearby source holds a long number, however it is grouped and whatever its country code."""
    text, ends = _transcript(trace)
    digits = "".join(filter(str.isdigit, value))[-10:]
    nearby = text[max(ends[step] - NEARBY, 0) : ends[step]].encode(errors="replace")
    return len(digits) > 6 and digits.encode() in nearby.translate(None, b" ().-")


@per_trace
def _transcript(trace: Trace) -> tuple[str, list[int]]:
    """The messages that are not the agent's as one text, and where each step starts in it."""
    parts = ["" if message.role == "assistant" else f" {message.text} " for message in trace.messages]
    return "".join(parts), [0, *accumulate(map(len, parts))]
