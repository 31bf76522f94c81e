"""The coloured tokens of a piece of code. Pygments lexes, and never writes markup."""

import re
import time
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

DIFF = "diff"
OUTPUT = "output"
# Each lexer, with its other names and file endings. Some of Pygments' others backtrack without end on hostile text.
LEXERS = {
    "bash": "sh shell zsh console",
    "css": "",
    "go": "golang",
    "javascript": "js jsx mjs cjs node",
    "json": "jsonl",
    "python": "py pyi python3",
    "rust": "rs",
    "sql": "",
    "toml": "",
    "typescript": "ts tsx",
    "yaml": "yml",
    "java": "",
    "c": "h cpp cc hpp",
    "html": "xml",
}
LANGUAGES = {name: lexer for lexer, others in LEXERS.items() for name in (lexer, *others.split())}
LANGUAGES |= {"diff": DIFF, "patch": DIFF}
# A regular expression cannot be interrupted, so none is given more than this.
LONGEST_PIECE = 3000
LONGEST_LINE = 400
SECONDS_FOR_A_PAGE = 0.5
COLOURS = (
    (Comment, "tl-comment"),
    (String, "tl-string"),
    (Number, "tl-numeral"),
    (Keyword, "tl-keyword"),
    (Operator.Word, "tl-keyword"),
    (Name.Tag, "tl-keyword"),
    (Name.Function, "tl-symbol"),
    (Name.Class, "tl-symbol"),
    (Name.Builtin, "tl-symbol"),
    (Name.Decorator, "tl-symbol"),
    (Name.Variable, "tl-symbol"),
)
IN_OUTPUT = re.compile(
    r"(?P<bad>\b(?:[A-Z]\w{0,40}(?:Error|Exception)|Traceback|FAIL|FAILED|ERROR|\d{1,9} failed)\b|\b(?:error|fatal):)"
    r"|(?P<fine>\b(?:OK|PASS|PASSED|\d{1,9} passed)\b)"
    r'|(?P<symbol>^[\w./-]{1,200}:\d+(?=:)|File "[^"\n]{1,200}", line \d+|^\$ .*)',
    re.MULTILINE,
)


class Token(NamedTuple):
    start: int
    end: int
    colour: str


class Budget:
    """The processor time that one response may spend on code. After it, text is shown as written."""

    @cached_property
    def _deadline(self) -> float:
        return time.thread_time() + SECONDS_FOR_A_PAGE

    @property
    def spent(self) -> bool:
        return self._deadline <= time.thread_time()


def language_of(name: str) -> str:
    """From a fence's label or a file's path. Empty if it is not known."""
    return LANGUAGES.get(name[-20:].rpartition(".")[2].lower(), "")


def tokens(text: str, start: int, end: int, language: str, budget: Budget) -> Iterator[Token]:
    """In order, and apart."""
    if language == OUTPUT:
        for found in IN_OUTPUT.finditer(text, start, end):
            yield Token(*found.span(), f"tl-{found.lastgroup}")
    elif language in LEXERS:
        for left, right in _pieces(text, start, end):
            if left < right and not budget.spent:
                yield from _lexed(text, left, right, _lexer(language))


def lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each with its line feed. Nothing else ends a line on the page."""
    while start < end:
        stop = text.find("\n", start, end) + 1 or end
        yield start, stop
        start = stop


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Runs of whole lines, without the long ones."""
    for left, right in lines(text, start, end):
        if right - left > LONGEST_LINE:
            yield start, left
            start = right
        elif right - start > LONGEST_PIECE:
            yield start, left
            start = left
    yield start, end


def _lexed(text: str, start: int, end: int, lexer: Lexer) -> list[Token]:
    found: list[Token] = []
    # Unlike `get_tokens`, this leaves line ends and tabs alone, so lengths add up to offsets.
    for _, kind, value in lexer.get_tokens_unprocessed(text[start:end] + "\n"):
        if start == end:
            break
        stop = min(start + len(value), end)
        colour = _colour(kind)
        if found and (found[-1].end, found[-1].colour) == (start, colour):
            found[-1] = found[-1]._replace(end=stop)
        elif colour and value:
            found.append(Token(start, stop, colour))
        start = stop
    return found


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)


@cache
def _colour(kind: tuple[str, ...]) -> str:
    return next((colour for family, colour in COLOURS if kind in family), "")
