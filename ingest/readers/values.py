"""The JSON values in a stream, one at a time: JSON Lines, a top-level array, whole documents or a log with prefixes.

The standard library does the parsing, because real traces hold NaN, half an emoji and integers past 64 bits.
"""

import codecs
import io
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import count
from typing import IO, Any, NamedTuple

from ingest import limits
from ingest.readers.brackets import Brackets
from ingest.readers.format import Empty, NotJson, Rejected, Skipped, UnreadableFile

CHUNK = 256 * 1024
# Parsing takes many times a text's size, so a longer value is first measured against its limit.
LONGEST_UNMEASURED = 4 * limits.MB
LONGEST_INTEGER = 4000  # Python refuses to convert many more digits than this

OPENS_JSON = re.compile(rb'^\s*+(?:\{|\[\s*+(?:[]["{]|\Z))')
JSON_LINE = re.compile(rb'^[ \t\0]*+\[?\{"', re.MULTILINE)
JSON_RPC = re.compile(r'(?:\[\s*+)?\{\s*+"')
TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?")
# Server-sent events, and CloudWatch's exports, put this before each line's JSON.
FRAME = re.compile(rb"(?:data: ?|\d{4}-\S{10,30} )(?=\{)")
SENT_EVENTS = re.compile(rb'\s*+(?:event:.*+\n)?data: ?\{"')
CLOUDWATCH_EXPORT = re.compile(rb'^[ \t]*+\d{4}-\S{10,30} \{.*"ModelInvocationLog"', re.MULTILINE)
# What tells a value that holds many traces from one trace that is too large.
HOLDS_MANY = re.compile(r'\A\[|"(?:samples|simulations|resource_?[sS]pans|batches|spans|traces|data)"\s*+:\s*+\[')
BETWEEN = re.compile(r"[\s,\0\ufeff]*+")
# A crash can leave zero bytes where a write was lost, and the next record then follows them on the same line.
PADDING = re.compile(rb"(?<!\0)\0++(?=\{)")
SIGNATURES = {b"%PDF": "a PDF", b"SQLite": "an SQLite database", b"\x89PNG": "an image"}

_decode = json.JSONDecoder(strict=False).raw_decode
_decode_long_integers = json.JSONDecoder(
    strict=False, parse_int=lambda digits: int(digits) if len(digits) <= LONGEST_INTEGER else digits
).raw_decode


class Value(NamedTuple):
    line: int
    data: Any
    raw: bytes
    array: tuple[int, int] | None = None  # where the top-level array that holds it begins


Values = Iterator[Value | Rejected]


def values(stream: "io.BufferedReader[Any]", skipped: Skipped) -> Values:
    """A damaged line or item costs only itself."""
    head = stream.peek().removeprefix(codecs.BOM_UTF8)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[:2] in (b"{\0", b"[\0", b"\0{", b"\0["):
        raise UnreadableFile("it is UTF-16 or UTF-32 text, and only UTF-8 is accepted; save it as UTF-8")
    is_all = len(head) < CHUNK - len(codecs.BOM_UTF8)
    if is_all and not head.strip():
        raise Empty("it is empty")
    if not head.strip(b"\0 \t\r\n"):
        return _after_padding(_lines(stream, skipped))
    if OPENS_JSON.match(head):
        return _lines(stream, skipped) if _is_lines(head) else iter(_Document(stream))
    if b'"jsonrpc"' in head:
        return _prefixed_lines(stream, skipped)
    if SENT_EVENTS.match(head) or CLOUDWATCH_EXPORT.search(head):
        return _framed_lines(stream, skipped)
    if JSON_LINE.search(head):
        return _lines(stream, skipped)
    kind = next((name for start, name in SIGNATURES.items() if head.startswith(start)), None)
    text = f"text that begins {head.lstrip()[:40].decode(errors='replace').splitlines()[0]!r}"
    raise NotJson("it is not JSON but " + (kind or ("binary data" if b"\0" in head else text)))


def _after_padding(found: Values) -> Values:
    opening = next(found, None)
    if opening is None:
        raise UnreadableFile("it holds only zero bytes or white space, as a crash or a failed copy leaves")
    yield opening
    yield from found


def _framed_lines(stream: IO[bytes], skipped: Skipped) -> Values:
    for entry in _numbered(stream):
        if isinstance(entry, Rejected):
            yield entry
            continue
        number, line = entry
        frame = FRAME.match(line)
        if frame:
            yield from line_values(number, line[frame.end() :])
        else:
            skipped["lines that are not JSON"] += 1


def _is_lines(head: bytes) -> bool:
    """Whether the first value ends with its line. If that line is damaged, the next one tells."""
    opening, ended, rest = head.lstrip().partition(b"\n")
    if not ended:
        return opening.startswith(b"{")
    if b"\0" in opening:
        return True
    if opening.rstrip().endswith((b"{", b"[")):
        return False
    following = rest.lstrip(b"\r\n").partition(b"\n")[0].rstrip()
    return _is_json(opening) or (opening.startswith(b"{") and following.startswith(b"{") and following[-1:] != b",")


def _is_json(line: bytes) -> bool:
    try:
        parse(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return False
    return True


def parse(text: str, start: int = 0) -> tuple[Any, int]:
    try:
        return _decode(text, start)
    except json.JSONDecodeError:
        raise
    except ValueError:
        return _decode_long_integers(text, start)


def _limit(opening: str) -> str:
    """The limit for a value that has grown past the size of one trace."""
    return "MAX_DOCUMENT_MB" if HOLDS_MANY.search(opening) else "MAX_TRACE_MB"


def _bytes(limit: str) -> int:
    return int(getattr(limits, limit)) * limits.MB


def _numbered(stream: IO[bytes]) -> Iterator[tuple[int, bytes] | Rejected]:
    longest = _bytes("MAX_TRACE_MB")
    for number in count(1):
        if not (line := stream.readline(longest + 1)):
            return
        if len(line) > longest:
            limit = _limit(line.decode("latin-1"))
            line = _whole_line(line, stream, _bytes(limit))
            if not line:
                yield Rejected(number, f"the line is {limits.over(limit)}")
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, line


def _whole_line(piece: bytes, stream: IO[bytes], longest: int) -> bytes:
    """The line that begins with `piece`, or nothing if it is too long. It waits on disk until that is known."""
    size = 0
    with tempfile.TemporaryFile() as held:
        while piece:
            size += len(piece)
            if size <= longest:
                held.write(piece)
            piece = b"" if piece.endswith(b"\n") else stream.readline(CHUNK)
        held.seek(0)
        return held.read() if size <= longest else b""


def _lines(stream: IO[bytes], skipped: Skipped) -> Values:
    for entry in _numbered(stream):
        if isinstance(entry, Rejected):
            yield entry
            continue
        number, line = entry
        if b"\0" not in line or _is_json(line):
            yield from line_values(number, line)
            continue
        skipped["lines padded with zero bytes"] += 1
        for piece in PADDING.split(line):
            if record := piece.strip(b"\0 \t\r"):
                yield from line_values(number, record)


def line_values(number: int, line: bytes) -> Values:
    try:
        text = line.decode()
        data, end = parse(text)
    except (ValueError, RecursionError) as error:
        yield Rejected(number, _cause(error))
        return
    if end == len(text) and not isinstance(data, list):
        yield Value(number, data, line)
    elif isinstance(data, dict | list):
        yield from _Document(io.BytesIO(line), number)
    else:
        yield Rejected(number, f"not JSON at column {end + 1}: Extra data")


def _prefixed_lines(stream: IO[bytes], skipped: Skipped) -> Values:
    """A log of JSON-RPC traffic, where each message follows a time or a direction, among lines of other output."""
    for entry in _numbered(stream):
        if isinstance(entry, Rejected):
            yield entry
            continue
        number, lines = entry
        for line in filter(None, lines.split(b"\r")):
            # A server's own log often quotes the messages that it gets.
            if b'"jsonrpc"' not in line or line.startswith(b"STDERR"):
                skipped["log lines with no JSON-RPC message"] += 1
                continue
            try:
                yield _after_prefix(number, line.decode())
            except (ValueError, RecursionError) as error:
                yield Rejected(number, _cause(error))


def _after_prefix(number: int, line: str) -> Value:
    start = found.start() if (found := JSON_RPC.search(line)) else 0
    data, end = parse(line, start)
    if time := TIME.search(line, 0, start):
        wrapped = f'{{"timestamp": "{time[0]}", "message": {line[start:end]}}}'
        return Value(number, {"timestamp": time[0], "message": data}, wrapped.encode())
    return Value(number, data, line[start:end].encode())


def _cause(error: Exception, dropped: int = 0) -> str:
    """`dropped` counts the characters of the line that came before the text that was parsed."""
    if isinstance(error, json.JSONDecodeError):
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        column = error.colno + (dropped if error.lineno == 1 else 0)
        return f"not JSON at column {column}: {'it is cut off' if cut else error.msg}"
    if isinstance(error, UnicodeDecodeError):
        return f"not UTF-8 text: byte {error.start + 1} is 0x{error.object[error.start]:02x}"
    if isinstance(error, UnicodeEncodeError):
        return f"not UTF-8 text: it holds the byte 0x{ord(error.object[error.start]) & 0xFF:02x}"
    return f"nested {limits.over('MAX_NESTING')}"


class _Document:
    """Values that ignore line ends. A top-level array gives its items, and only one is in memory at a time."""

    def __init__(self, stream: IO[bytes], line: int = 1) -> None:
        self.stream, self.line = stream, line
        # Bytes that are not UTF-8 get through here, so that they cost only the value that holds them.
        self.decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self.text, self.at, self.dropped = "", 0, 0

    def __iter__(self) -> Values:
        with tempfile.SpooledTemporaryFile(CHUNK) as self.ahead:  # what measuring took from the stream
            yield from self._values()

    def _values(self) -> Values:
        array, arrays = None, count()
        while sign := self._next_sign():
            if sign == "[" and not array:
                array = self.line, next(arrays)
                self._advance(self.at + 1)
            elif sign == "]" and array:
                array = None
                self._advance(self.at + 1)
            else:
                yield (value := self._value(array))
                if isinstance(value, Rejected) and not self._skip_value():
                    if self.line > value.line + 1:
                        yield Rejected(value.line, f"its brackets never close, so lines up to {self.line} are lost too")
                    return
        if array:
            yield Rejected(self.line, "the file is cut off: its array is never closed")

    def _value(self, array: tuple[int, int] | None) -> Value | Rejected:
        while True:
            try:
                data, end = parse(self.text, self.at)
                if end == len(self.text) and not isinstance(data, dict | list) and self._read(CHUNK):
                    continue  # a number may go on
                value = Value(self.line, data, self.text[self.at : end].encode(), array)
                if refusal := self._refusal(len(value.raw), end):
                    return refusal
                self._advance(end)
                return value
            except json.JSONDecodeError as error:
                damage = Rejected(self.line + self.text.count("\n", self.at, error.pos), _cause(error, self.dropped))
                unfinished = error.msg.startswith("Unterminated") or error.pos > len(self.text) - len("\\ud83d\\ude00")
                if not unfinished:
                    return damage
            except (UnicodeEncodeError, RecursionError) as error:
                return Rejected(self.line, _cause(error))
            held = len(self.text) - self.at
            if held <= min(LONGEST_UNMEASURED, _bytes("MAX_TRACE_MB")):
                more = self._read(max(held * 3, CHUNK))
            else:
                length = self._measure()
                more = self._hold(min(length, _bytes("MAX_TRACE_MB")))  # which tells what limit it has
                if refusal := self._refusal(length, len(self.text)):
                    return refusal
                more |= self._hold(length)
            if not more:
                return damage

    def _refusal(self, length: int, end: int) -> Rejected | None:
        if length <= _bytes("MAX_TRACE_MB"):
            return None
        limit = _limit(self.text[self.at : end])
        return Rejected(self.line, f"the record is {limits.over(limit)}") if length > _bytes(limit) else None

    def _measure(self) -> int:
        """The bytes of an unfinished value, less its last chunk. It stops counting once every limit is passed."""
        opened = self.text[self.at] in "{["
        brackets = Brackets(int(opened))
        longest = max(_bytes("MAX_TRACE_MB"), _bytes("MAX_DOCUMENT_MB"))
        held = io.BytesIO(self.text[self.at + opened :].encode(errors="surrogateescape"))
        length, start = 0, self.ahead.tell()
        while length <= longest:
            piece = held.read(CHUNK) or self.ahead.read(CHUNK)
            if not piece:
                self.ahead.write(piece := self.stream.read(CHUNK))
            if not piece or not brackets.pass_over(piece):
                break
            length += len(piece)
        self.ahead.seek(start)
        return length

    def _skip_value(self) -> bool:
        """Pass over a value that could not be read, by its brackets. False when the stream ends first."""
        opened = self.text[self.at] in "{["
        self._advance(self.at + opened)
        brackets, size = Brackets(int(opened)), 1
        while self.at < len(self.text) or self._read(CHUNK):
            piece = self.text[self.at : self.at + size]
            if brackets.pass_over(piece.encode(errors="surrogateescape")):
                self._advance(self.at + len(piece))
                size = min(size * 2, CHUNK)
            elif size > 1:
                size //= 2
            else:
                self._advance(self.at + (piece in "}]"))  # stray text can stand before a value that is sound
                return True
        return False

    def _next_sign(self) -> str:
        while True:
            self._advance(BETWEEN.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read(CHUNK):
                return self.text[self.at : self.at + 1]

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _hold(self, length: int) -> bool:
        """Read on to a chunk past `length` bytes of the value."""
        return self._read(max(length - (len(self.text) - self.at), 0) + CHUNK)

    def _read(self, size: int) -> bool:
        data = self.ahead.read(size)
        if len(data) < size:
            self.ahead.seek(0)
            self.ahead.truncate()
            data += self.stream.read(size - len(data))
        if data:
            line_start = self.text.rfind("\n", 0, self.at) + 1
            self.dropped = self.at - line_start + (0 if line_start else self.dropped)
            self.text, self.at = self.text[self.at :] + self.decoder.decode(data), 0
        return bool(data)
