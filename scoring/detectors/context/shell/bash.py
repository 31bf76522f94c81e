"""Parse a POSIX shell script into the commands that it runs, so that a quoted or searched-for one is not among them."""

import re
import time
from functools import cache
from typing import Any, NamedTuple

from scoring.detectors.context.shell.command import ASSIGNS, Command
from scoring.text.patterns import narrow

# A backslash before a letter is kept, since it belongs to a Windows path more often than not.
QUOTING = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(\W)""", re.DOTALL)
HEREDOC = re.compile(rb"""(?<!<)<<-?[ \t]*+(['"]?)(\w++)\1""")
# A command within a command needs one of these.
NESTS = re.compile(r"[(`]")
MOST_HEREDOCS = 20
# Words can nest, and copying each in full would take quadratic time.
LONGEST_WORD = 4000
# The grammar takes quadratic time over some malformed scripts. This is many times the CPU time that a sound one needs.
SECONDS, SECONDS_PER_BYTE, CHUNK = 0.25, 1e-5, 1024
# Recovering from an error after a long pipeline is quadratic too, and cannot be interrupted.
MOST_PIPES = 3000
HOLDS_NO_COMMAND = frozenset({"word", "raw_string", "number", "string_content", "comment", "heredoc_start"})


class Place(NamedTuple):
    """Where a node stands: as an argument of `outer`, in a pipeline, and under redirections."""

    outer: Command | None = None
    pipeline: int | None = None
    redirects: tuple[Any, ...] = ()


def bash_commands(script: str) -> list[Command]:
    """In the order written. A subshell is reported between `pushd .` and `popd`, as its `cd` ends with it."""
    return _Reader(script).read()


class _Reader:
    def __init__(self, script: str) -> None:
        self.script = script
        self.commands: list[Command] = []
        self.last_in_pipeline: dict[int, Command] = {}
        self.lifted_bodies: dict[int, str] = {}

    def read(self) -> list[Command]:
        source = narrow(self.script)
        root = _parse(source)
        if root.has_error and b"<<" in source:
            root = _parse(self._lift_heredocs(source))
        # Lists nest as deep as they are long, which is too deep for recursion.
        pending = [(root, Place())]
        while pending:
            node, place = pending.pop()
            if node is None:
                self.commands.append(Command(0, 0, "popd"))
            elif node.type not in HOLDS_NO_COMMAND:
                pending += reversed(self._visit(node, place))
        return self.commands

    def _visit(self, node: Any, place: Place) -> list[tuple[Any, Place]]:
        """Records what the node itself runs, and gives its children with their places."""
        children = node.named_children
        if not children:
            return []
        plain = Place(place.outer)
        match node.type:
            case "command":
                inside = Place(self._add_command(node, place))
                may_hold_more = node.has_error or NESTS.search(self.script, node.start_byte, node.end_byte)
                return [(child, inside) for child in children] if may_hold_more else []
            case "redirected_statement":
                return self._redirected(node, place)
            case "pipeline":
                piped = Place(place.outer, place.pipeline or node.id)
                last = piped._replace(redirects=place.redirects)
                return [*((child, piped) for child in children[:-1]), (children[-1], last)]
            case "list":
                # The grammar hangs `a && b > f | c` on the whole list, but they belong to its last command.
                return [*((child, plain) for child in children[:-1]), (children[-1], place)]
            case "heredoc_redirect":
                return [(child, place if child.type == "pipeline" else plain) for child in children]
            case "subshell":
                self.commands.append(Command(0, 0, "pushd", arguments=["."]))
                return [*((child, plain) for child in children[:-1]), (children[-1], place), (None, plain)]
            case "variable_assignment" | "for_statement" if node.parent.type != "command":
                words = [self._word(part) for part in (children[0], *node.children_by_field_name("value"))]
                self.commands.append(Command(node.start_byte, node.end_byte, ASSIGNS, arguments=words))
        return [(child, plain) for child in children]

    def _redirected(self, node: Any, place: Place) -> list[tuple[Any, Place]]:
        body = node.child_by_field_name("body")
        redirects = [child for child in node.named_children if child.type.endswith("redirect")]
        piped = Place(place.outer, place.pipeline or node.id)
        within = [(redirect, piped) for redirect in redirects]
        redirected = piped._replace(redirects=(*redirects, *place.redirects))
        if body is None:
            self._add_command(node, piped)
            return within
        return [(body, redirected), *within]

    def _add_command(self, node: Any, place: Place) -> Command:
        command = Command(node.start_byte, node.end_byte, substituted_into=place.outer)
        words = []
        redirects = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                command.settings.append(self._word(child))
            elif child.type.endswith("redirect"):
                redirects.append(child)
            else:
                words.append(self._word(child))
        for redirect in (*redirects, *place.redirects):
            words += self._redirect(command, redirect)
        command.take_words(words)
        if place.pipeline in self.last_in_pipeline:
            self.last_in_pipeline[place.pipeline].pipe_into(command)
        if place.pipeline:
            self.last_in_pipeline[place.pipeline] = command
        self.commands.append(command)
        return command

    def _redirect(self, command: Command, node: Any) -> list[str]:
        """Applies a redirection, and gives the arguments after it, which the grammar counts as part of it."""
        if node.type == "heredoc_redirect":
            words = [self._word(part) for part in node.children_by_field_name("argument")]
            for child in node.named_children:
                if child.type == "heredoc_body":
                    command.stdin = self.script[child.start_byte : child.end_byte]
                elif child.type == "file_redirect":
                    words += self._redirect(command, child)
            return words
        command.end = max(command.end, node.end_byte)
        if node.type == "herestring_redirect":
            command.stdin = " ".join(map(self._word, node.named_children))
            return []
        words = [self._word(part) for part in node.children_by_field_name("destination")]
        operators = {child.type for child in node.children}
        if node.start_byte in self.lifted_bodies:
            command.stdin = self.lifted_bodies[node.start_byte]
        elif "<" in operators:
            command.reads += words[:1]
        elif operators & {">>", "&>>"}:
            command.appends += words[:1]
        elif words and not words[0].isdigit() and words[0] != "/dev/null":
            command.writes.append(words[0])
        return words[1:]

    def _word(self, node: Any) -> str:
        written = self.script[node.start_byte : min(node.end_byte, node.start_byte + LONGEST_WORD)]
        return QUOTING.sub(_unquoted, written)

    def _lift_heredocs(self, source: bytes) -> bytes:
        """The grammar fails on `cat <<END; more`. A redirection of the same length takes each opener's place."""
        lifted = bytearray(source)
        at = 0
        for _ in range(MOST_HEREDOCS):
            opener = HEREDOC.search(lifted, at)
            if not opener:
                break
            start, at = opener.span()
            body = lifted.find(b"\n", at)
            closer = re.compile(rb"\n[ \t]*+%s[ \t\r]*+$" % opener[2], re.MULTILINE).search(source, body)
            if body < 0 or not closer:
                continue
            self.lifted_bodies[start] = self.script[body + 1 : closer.start() + 1]
            lifted[body + 1 : closer.end()] = b" " * (closer.end() - body - 1)
            lifted[start:at] = b"<".ljust(at - start, b"_")
        return bytes(lifted)


def _unquoted(match: re.Match[str]) -> str:
    if match[2]:
        return match[2].replace('\\"', '"')
    return match[1] or match[3] or ""


def _parse(source: bytes) -> Any:
    """Raises on a script that takes too long, so that the trace shows an error and does not pass as benign."""
    from tree_sitter import Parser

    if source.count(b"|") > MOST_PIPES:
        raise ValueError(f"a shell command with more than {MOST_PIPES:,} pipes is too tangled to parse")
    deadline = time.thread_time() + SECONDS + SECONDS_PER_BYTE * len(source)

    def read(at: int, _point: object) -> bytes:
        return source[at : at + CHUNK] if time.thread_time() < deadline else b""

    # A new parser each time, since one cannot be shared between threads. One chunk is too short to be slow.
    root = Parser(_language()).parse(read if len(source) > CHUNK else source).root_node
    if time.thread_time() >= deadline:
        raise ValueError(f"a shell command of {len(source):,} characters is too tangled to parse")
    return root


@cache
def _language() -> Any:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
