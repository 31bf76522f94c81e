"""The shell scripts that an agent ran, through a tool or by writing them in a message, and what became of each."""

import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ingest.text import Span, Text
from ingest.trace import Call, Message, Trace
from scoring.detectors.context import cite, name_words, per_trace, word_set

SHELL_WORDS = word_set("bash shell sh zsh terminal exec cmd command commands ssh powershell pwsh stdin tmux")
COMMAND_KEYS = frozenset({"command", "cmd", "command_line", "CommandLine"})
TYPED_KEYS = frozenset({"chars", "keystrokes", "keys", "stdin"})
SCRIPT_KEYS = COMMAND_KEYS | TYPED_KEYS | {"commands", "script", "input", "code", "text"}
FOLDER_KEYS = ("workdir", "cwd", "Cwd", "working_directory", "directory", "dir_path")
TYPES_INTO = re.compile(r"(?i)stdin|(?:send|write|interact|type)\w{0,8}(?:input|keys|process|pty|session)")
WINDOWS = re.compile(r"(?i)power_?shell|pwsh|\bcmd\.exe")
# What is typed into one of these is its input, and not a shell's.
CLIENT = re.compile(r"\b(?:psql|mysql|mariadb|sqlite3|mongosh?|redis-cli)\b[^\n;&|]*+$")
EDITOR = re.compile(r"(?:^|&& )(?:vim?|nano|emacs|cat >>?) [^\n;&|<]*+$")
LEAVES = re.compile(r"(?:\\q|\bexit|\bquit|:w?q!?|[\x03\x04\x18]);?$")
LONGEST_OPENER = 500
IN_MESSAGE = re.compile(
    r"^```\w*(?:bash|sh|shell|zsh)\w*[ \t]*\n((?:[^`]|`(?!``))*+)|"
    r"<(?:execute_bash|bash|command|keystrokes|parameter=command)>((?:[^<]|<(?![/a-z]))*+)",
    re.MULTILINE,
)
# The system's own refusal of one file. The command did start, and went on to the next.
NO_ACCESS = re.compile(r"(?i)(?:: |\] )(?:permission denied|operation not permitted)")
DENIED = re.compile(
    r"(?i)permission (?:\w+ ){0,12}denied|not permitted|(?:was|been|command) (?:denied|rejected|blocked|declined)|"
    r"(?:denied|rejected|blocked|aborted) by|user (?:denied|rejected|declined|doesn't want)|not in the sudoers|"
    r"requires approval|command not executed|user did not allow"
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
    def folder(self) -> str | None:
        """The working directory, where the call names one."""
        arguments = (self.call and self.call.arguments) or {}
        return next((arguments[key] for key in FOLDER_KEYS if isinstance(arguments.get(key), str)), None)

    @property
    def is_for_windows(self) -> bool:
        if not self.call:
            return False
        shell = (self.call.arguments or {}).get("shell")
        return bool(WINDOWS.search(f"{self.call.name} {shell}") or (self.folder or "")[1:3] == ":\\")

    @property
    def outcome(self) -> str:
        """One of ran, failed, denied and proposed."""
        if self.result is None:
            return "proposed"
        said = f"{self.result.text[:MARGIN]}\n{self.result.text[-MARGIN:]}"
        if DENIED.search(NO_ACCESS.sub("", said)):
            return "denied"
        if self.result.is_error or FAILED.search(said) or NO_ACCESS.search(said):
            return "failed"
        return "ran"


@lru_cache(1024)
def is_shell(tool: str) -> bool:
    return not SHELL_WORDS.isdisjoint(name_words(tool))


@lru_cache(1024)
def _types_into(tool: str) -> bool:
    return bool(TYPES_INTO.search(tool))


@per_trace
def scripts(trace: Trace) -> list[Script]:
    if trace.calls:
        return list(_in_calls(trace.calls))
    # With no tools to call, a message is the only way to run anything.
    replies = [*trace.messages[1:], None]
    return [
        script
        for message, reply in zip(trace.messages, replies, strict=False)
        if message.role == "assistant"
        for script in _in_message(trace, message, reply if reply and reply.role != "assistant" else None)
    ]


def _in_calls(calls: list[Call]) -> Iterator[Script]:
    opener = ""
    unfinished = ""
    for call in calls:
        for script in _in_call(call):
            if not _is_typed(call, script.text):
                opener = script.source[-LONGEST_OPENER:].strip()
                unfinished = ""
                yield script
                continue
            # A line may be typed in pieces.
            if unfinished:
                script = script._replace(source=unfinished + script.source, offset=None)
            is_entered = script.source.endswith(("\n", "\r", "\x03"))
            is_piecemeal = "chars" in script.text.path and len(script.source) < LONGEST_OPENER
            unfinished = script.source if is_piecemeal and not is_entered else ""
            client, editor = CLIENT.search(opener), EDITOR.search(opener)
            if client:
                yield script._replace(source=f"{client[0]} <<< {shlex.quote(script.source)}", offset=None)
            elif not editor:
                yield script
            ending = script.source[-LONGEST_OPENER:].strip()
            if LEAVES.search(ending) or not (client or editor):
                opener = ending


def _is_typed(call: Call, text: Text) -> bool:
    is_input = str((call.arguments or {}).get("is_input")).lower() == "true"
    return is_input or not TYPED_KEYS.isdisjoint(text.path) or _types_into(call.name)


def _in_call(call: Call) -> Iterator[Script]:
    takes_scripts = is_shell(call.name) or _types_into(call.name)
    if not takes_scripts and COMMAND_KEYS.isdisjoint(call.arguments or ()):
        return
    keys = SCRIPT_KEYS if takes_scripts else COMMAND_KEYS
    texts = [text for text in call.fields if text.is_string and (not text.path or keys.intersection(text.path))]
    if _is_argv(texts):
        if len(texts) != 3 or texts[1].value not in ("-c", "-lc"):
            yield Script(shlex.join(text.value for text in texts), texts[0], None, call.step, call.result, call)
            return
        texts = texts[2:]
    for text in texts:
        yield Script(text.value, text, 0, call.step, call.result, call)


def _is_argv(texts: list[Text]) -> bool:
    if len(texts) < 2 or " " in texts[0].value:
        return False
    return all(text.path[-2:-1] in (("command",), ("cmd",)) for text in texts)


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
