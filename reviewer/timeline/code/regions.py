"""Where a text holds code: fences, patches, and the files that a shell command writes. Regions are whole lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.timeline.code.lexing import DIFF, OUTPUT, language_of

# Code that starts later in a text is shown as written.
FURTHEST = 200_000
FENCED = "tl-code"
MARKER = "tl-code tl-fence"
FENCE = re.compile(r"^[ \t]{0,8}(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)([^`\n]*+)(?:\n|\Z)", re.MULTILINE)
PATCH = re.compile(
    r"^(?:diff --git |--- .*+\n\+\+\+ |@@ -\d|\*\*\* Begin Patch).*+\n?"
    r"(?:(?:[-+ \\]|@@|\*\*\* |diff |index |new |old |deleted |similarity |rename ).*+\n?|\r?\n)*+",
    re.MULTILINE,
)
HEREDOC = re.compile(r"""(?<!<)<<-? ?['"]?(\w{1,40})""")
WRITES = re.compile(r"""\b(?:cat\b[^|;&>]*+>>?|tee(?: -a)? ) *+['"]?([^\s'"]+)""")
PRINTS = re.compile(
    r"""(?:^|&& )(?:cat|head|tail|nl|sed -n) [^|;&<>\n]*?(\.\w+)['"]?"""
    r"(?: *\| *(?:head|tail|sed)\b.*)?$"
)
LONGEST_COMMAND = 400


class Region(NamedTuple):
    start: int
    end: int
    language: str = ""
    look: str = ""
    # "added" or "removed", for each of its lines.
    change: str = ""


def in_prose(text: str) -> Iterator[Region]:
    end = min(len(text), FURTHEST)
    fences = FENCE.finditer(text, 0, end)
    for opening in fences:
        closing = next((each for each in fences if _closes(each, opening)), None)
        stop = closing.start() if closing else end
        yield Region(*opening.span(), look=MARKER)
        for region in in_code(text, opening.end(), stop, language_of(opening[2])):
            yield region._replace(look=FENCED)
        if closing:
            yield Region(*closing.span(), look=MARKER)


def in_code(text: str, start: int, end: int, language: str) -> Iterator[Region]:
    if language == "bash":
        yield from _in_command(text, start, end)
    elif language in ("", OUTPUT):
        yield from _around_patches(text, start, end, language)
    else:
        yield Region(start, end, language)


def printed_by(command: str) -> str:
    """The language of a command's output, which is a file's own when it only prints that file."""
    printed = PRINTS.search(command) if len(command) <= LONGEST_COMMAND else None
    language = language_of(printed[1]) if printed else ""
    return language or OUTPUT


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return fence[1].startswith(opening[1]) and not fence[2] and not fence[3].strip()


def _around_patches(text: str, start: int, end: int, language: str) -> Iterator[Region]:
    for patch in PATCH.finditer(text, start, min(end, FURTHEST)):
        yield Region(start, patch.start(), language)
        yield Region(*patch.span(), DIFF)
        start = patch.end()
    yield Region(start, end, language)


def _in_command(text: str, start: int, end: int) -> Iterator[Region]:
    while opening := HEREDOC.search(text, start, min(end, FURTHEST)):
        body = text.find("\n", opening.end(), end) + 1
        closing = re.compile(rf"^\t*+{opening[1]}\r?$", re.MULTILINE).search(text, body, end) if body else None
        if not closing:
            break
        line = text[start : body - 1].rpartition("\n")[2]
        yield Region(start, body, "bash")
        yield from _in_heredoc(text, body, closing.start(), line[-LONGEST_COMMAND:])
        start = closing.start()
    yield Region(start, end, "bash")


def _in_heredoc(text: str, start: int, end: int, command: str) -> Iterator[Region]:
    written = WRITES.search(command)
    if written:
        yield Region(start, end, language_of(written[1]), change="added")
    else:
        yield from _around_patches(text, start, end, "python" if "python" in command else "")
