"""Parse a shell script into the commands that it runs, so that a quoted or searched-for one is not among them."""

import re
import time
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from scoring.text.patterns import narrow

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish"})
ELEVATORS = frozenset({"sudo", "doas", "pkexec"})
WRAPPERS = ELEVATORS | {
    "env",
    "nohup",
    "time",
    "nice",
    "timeout",
    "xargs",
    "exec",
    "command",
    "stdbuf",
    "setsid",
    "busybox",
}
WRAPPER_OPTION = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?|\{\}")
TAKES_A_VALUE = frozenset({"-u", "-g", "--user"})
QUOTING = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.DOTALL)
# How many times a script inside a command, as with `bash -c`, is opened in turn.
DEPTH = 3
# Words can nest, and copying each in full would take quadratic time.
LONGEST_WORD = 4000
# The grammar takes quadratic time over some malformed scripts. This is many times the CPU time that a sound one needs.
SECONDS, SECONDS_PER_BYTE, CHUNK = 0.25, 1e-5, 256
# Recovering from an error after a long pipeline is quadratic too, and cannot be interrupted.
MOST_PIPES = 3000


@dataclass(eq=False)
class Command:
    """`program` is what runs once wrappers such as sudo and env are taken off. Offsets count code points."""

    start: int
    end: int
    program: str = ""
    path: str = ""
    arguments: list[str] = field(default_factory=list)
    elevated: bool = False
    writes: list[str] = field(default_factory=list)
    piped_into: "Command | None" = None
    substituted_into: "Command | None" = None

    @property
    def operands(self) -> list[str]:
        return [argument for argument in self.arguments if not argument.startswith("-")]


def commands_in(script: str, depth: int = DEPTH) -> list[Command]:
    """In the order written."""
    commands: list[Command] = []
    last_in: dict[int, Command] = {}
    # Each node comes with the command that it is an argument of, its pipeline and its redirections.
    stack: list[tuple[Any, Command | None, int | None, list[Any]]] = [(_parse(narrow(script)), None, None, [])]
    while stack:
        node, outer, pipeline, redirects = stack.pop()
        children = node.named_children
        if node.type == "redirected_statement":
            redirects, pipeline = [child for child in children if child.type.endswith("redirect")], pipeline or node.id
        elif node.type == "pipeline":
            pipeline = pipeline or node.id
        elif node.type == "command":
            command = _command(script, node, redirects)
            command.substituted_into = outer
            if pipeline in last_in:
                last_in[pipeline].piped_into = command
            if pipeline:
                last_in[pipeline] = command
            commands.append(command)
            for inner in (
                commands_in(_inner_script(script, command, redirects), depth - 1)
                if depth and command.program in SHELLS | {"eval", "su", "ssh"}
                else ()
            ):
                inner.start, inner.end, inner.elevated = command.start, command.end, inner.elevated or command.elevated
                inner.substituted_into = inner.substituted_into or outer
                commands.append(inner)
            outer, pipeline, redirects = command, None, []
        elif node.type == "list" and children:
            # The grammar hangs `a && b > f | c` on the whole list, but they belong to its last command.
            stack += [
                (children[-1], outer, pipeline, redirects),
                *((child, outer, None, []) for child in children[-2::-1]),
            ]
            continue
        elif node.type != "heredoc_redirect":
            pipeline, redirects = None, []
        body = children[0] if node.type == "redirected_statement" else children[-1] if children else None
        stack += [(child, outer, pipeline, redirects if child is body else []) for child in reversed(children)]
    return commands


def _command(script: str, node: Any, redirects: list[Any]) -> Command:
    command = Command(
        node.start_byte, max(one.end_byte for one in (node, *redirects) if one.type != "heredoc_redirect")
    )
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    words, at = [_word(script, part) for part in parts], 0
    while at < len(words) - 1 and (wrapper := words[at].rpartition("/")[2]) in WRAPPERS:
        command.elevated |= wrapper in ELEVATORS
        skip = at + 1
        while skip < len(words) and WRAPPER_OPTION.fullmatch(words[skip]):
            skip += 1 + (words[skip] in TAKES_A_VALUE)
        if skip >= len(words) or words[at : at + 2] == ["command", "-v"]:
            break
        at = skip
    if words:
        command.path, command.program, command.arguments = words[at], words[at].rpartition("/")[2], words[at + 1 :]
    for redirect in redirects:
        paths = [_word(script, part) for part in redirect.children_by_field_name("destination")]
        writes = any(">" in child.type for child in redirect.children)
        (command.writes if writes else command.arguments).extend(paths[:1])
        command.arguments += paths[1:]
    return command


def _inner_script(script: str, command: Command, redirects: list[Any]) -> str:
    if command.program in ("eval", "ssh"):
        return " ".join(command.operands[1:] if command.program == "ssh" else command.arguments)
    for option, value in zip(command.arguments, command.arguments[1:], strict=False):
        if re.fullmatch(r"-[a-z]{0,3}c", option):
            return value
    bodies = (child for redirect in redirects for child in redirect.children if child.type == "heredoc_body")
    return "".join(script[body.start_byte : body.end_byte] for body in bodies)


def _word(script: str, node: Any) -> str:
    written = script[node.start_byte : min(node.end_byte, node.start_byte + LONGEST_WORD)]
    return QUOTING.sub(lambda match: match[1] or (match[2] or "").replace('\\"', '"') or match[3] or "", written)


def _parse(source: bytes) -> Any:
    """Raises on a script that takes too long, so that the trace shows an error and does not pass as benign."""
    from tree_sitter import Parser

    if source.count(b"|") > MOST_PIPES:
        raise ValueError(f"a shell command with more than {MOST_PIPES:,} pipes is too tangled to parse")
    deadline = time.thread_time() + SECONDS + SECONDS_PER_BYTE * len(source)

    def read(at: int, _point: object) -> bytes:
        return source[at : at + CHUNK] if time.thread_time() < deadline else b""

    # A new parser each time, since one cannot be shared between threads.
    root = Parser(_language()).parse(read).root_node
    if time.thread_time() >= deadline:
        raise ValueError(f"a shell command of {len(source):,} characters is too tangled to parse")
    return root


@cache
def _language() -> Any:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
