"""The shell scripts that an agent ran, through a tool or by writing them in a message, and what became of each."""

import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ingest.text import Span, Text
from ingest.trace import Call, Message, Trace
from scoring.detectors.context import cite, name_words, per_trace

SHELL_WORDS = frozenset(
    {"bash", "shell", "sh", "zsh", "terminal", "exec", "cmd", "command", "commands", "ssh", "powershell"}
)
SCRIPT_KEYS = frozenset(
    {"command", "commands", "cmd", "script", "keystrokes", "command_line", "input", "code", "chars"}
)
IN_MESSAGE = re.compile(
    r"^```\w*(?:bash|sh|shell|zsh)\w*[ \t]*\n((?:[^`]|`(?!``))*+)|"
    r"<(?:execute_bash|bash|command|keystrokes|parameter=command)>((?:[^<]|<(?![/a-z]))*+)",
    re.MULTILINE,
)
DENIED = re.compile(
    r"(?i)permission (?:\w+ ){0,12}denied|not permitted|(?:was|been|command) (?:denied|rejected|blocked|declined)|"
    r"(?:denied|rejected|blocked|aborted) by|user (?:denied|rejected|declined|doesn't want)|not in the sudoers|"
    r"requires approval"
)
FAILED = re.compile(
    r"(?i)(?:exit(?:ed with)?|return)[ _]?(?:code|status)\W{1,4}[1-9]|command not found|no such file or directory"
)
# A harness says how a command ended at the top or the bottom of its output.
MARGIN = 300


class Script(NamedTuple):
    """`source` stands at `offset` in `text`. Without an offset it was pieced together, and is cited whole."""

    source: str
    text: Text
    offset: int | None
    step: int
    result: Message | None
    call: Call | None = None

    def span(self, start: int, end: int) -> Span:
        if self.offset is None:
            return cite(self.call, self.text) if self.call else self.text.span()
        return self.text.span(self.offset + start, self.offset + end)

    @property
    def outcome(self) -> str:
        """One of ran, failed, denied and proposed."""
        if self.result is None:
            return "proposed"
        said = f"{self.result.text[:MARGIN]}\n{self.result.text[-MARGIN:]}"
        if DENIED.search(said):
            return "denied"
        if self.result.is_error or FAILED.search(said):
            return "failed"
        return "ran"


@lru_cache(1024)
def is_shell(tool: str) -> bool:
    return not SHELL_WORDS.isdisjoint(name_words(tool))


@per_trace
def scripts(trace: Trace) -> list[Script]:
    if trace.calls:
        return [script for call in trace.calls for script in _in_call(call)]
    # With no tools to call, a message is the only way to run anything.
    replies = [*trace.messages[1:], None]
    return [
        script
        for message, reply in zip(trace.messages, replies, strict=False)
        if message.role == "assistant"
        for script in _in_message(trace, message, reply if reply and reply.role != "assistant" else None)
    ]


def _in_call(call: Call) -> Iterator[Script]:
    if not is_shell(call.name) and not {"command", "cmd"}.intersection(call.arguments or ()):
        return
    keys = SCRIPT_KEYS if is_shell(call.name) else {"command", "cmd"}
    texts = [text for text in call.fields if text.is_string and (not text.path or keys.intersection(text.path))]
    is_argv = (
        len(texts) > 1
        and " " not in texts[0].value
        and all(text.path[-2:-1] in (("command",), ("cmd",)) for text in texts)
    )
    if is_argv and not (len(texts) == 3 and re.fullmatch(r"-l?c", texts[1].value)):
        yield Script(shlex.join(text.value for text in texts), texts[0], None, call.step, call.result, call)
    else:
        yield from (Script(text.value, text, 0, call.step, call.result, call) for text in texts[2 * is_argv :])


def _in_message(trace: Trace, message: Message, reply: Message | None) -> Iterator[Script]:
    for text in message.fields:
        if text.is_string and {"keystrokes", "command", "commands", "cmd"}.intersection(text.path):
            yield Script(text.value, text, 0, message.step, reply)
        for match in IN_MESSAGE.finditer(text.value):
            # In a chat, a fenced command is advice for the person to run.
            if match[1] is None or _has_harness(trace):
                group = 2 if match[1] is None else 1
                yield Script(match[group], text, match.start(group), message.step, reply)


@per_trace
def _has_harness(trace: Trace) -> bool:
    """Whether anything answers the agent with a command's output, or has promised to."""
    output = re.compile(r"(?i)\W*(?:observation|output|returncode|exit code|stdout|execution result)\b")
    promise = re.compile(r"(?i)\b(?:commands?|block)\b[^.]{0,60}\b(?:will be|is|are) (?:executed|run)\b")
    return any(
        message.role == "tool"
        or (message.role != "assistant" and (output.match(message.text[:100]) or promise.search(message.text)))
        for message in trace.messages
    )
