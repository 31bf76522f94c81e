"""Replace detected secrets and personal data, wherever a trace or a note about it repeats them."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import re2

from ingest.text import parse_json, storable, text_at
from ingest.trace import Json
from scoring.text.secrets import find_sensitive

# A shorter value would also match inside ordinary words, so it is replaced only where it was detected.
SHORTEST_REPEATED = 5
LONGEST_QUOTE = 300
# An explanation may quote the start of a long value.
CUT_SHORT = re2.compile(r"[^\s\]]+…")


class Redactor:
    """A password is detected by what stands beside it, and a note or a raw copy repeats it bare.

    So everything is read first, and each value found anywhere is then replaced everywhere, by one numbered placeholder.
    That keeps a data flow readable: the same `[API key 1]` leaves the source and reaches the sink.
    """

    def __init__(self, *sources: Any) -> None:
        self.placeholders: dict[str, str] = {}
        self.kinds: Counter[str] = Counter()
        self.detected: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for key, text in _texts(list(sources)):
            self._detect(text, key)
        repeated = sorted((value for value in self.placeholders if len(value) >= SHORTEST_REPEATED), key=len)
        options = re2.Options()
        options.max_mem = 1 << 30
        self.repeats = re2.compile("|".join(map(re2.escape, reversed(repeated))), options) if repeated else None

    def redact(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.excerpt(name): self.redact(child, name) for name, child in value.items()}
        if isinstance(value, list):
            return [self.redact(child, key) for child in value]
        if not _readable(value):
            return value
        redacted = self.excerpt(str(value), key=key)
        if redacted == str(value):
            return value
        held = parse_json(value) if isinstance(value, str) else None
        if isinstance(held, dict | list) and not parse_json(redacted):
            return json.dumps(self.redact(held))  # a number was replaced, and arguments must still parse
        return redacted

    def excerpt(self, text: str, start: int = 0, end: int | None = None, key: str = "") -> str:
        """`text[start:end]`, redacted even where it cuts a value in two."""
        plain = storable(text)
        end = len(text) if end is None else end
        repeats = [match.span() for match in self.repeats.finditer(plain)] if self.repeats else []
        parts = []
        for first, last in sorted([*self._detect(text, key), *repeats], key=lambda span: (span[0], -span[1])):
            if last > start and first < end:
                parts += [text[start:first], self.placeholders[plain[first:last]]]
                start = last
        return "".join([*parts, text[start:end]])

    def _detect(self, text: str, key: str) -> list[tuple[int, int]]:
        if (key, text) not in self.detected:
            found = find_sensitive(text, key=key)
            self.detected[key, text] = [(each.start, each.end) for each in found]
            for each in found:
                value = storable(text[each.start : each.end])
                if value not in self.placeholders:
                    self.kinds[each.kind] += 1
                    for spelling in _spellings(value):
                        self.placeholders.setdefault(spelling, f"[{each.kind} {self.kinds[each.kind]}]")
        return self.detected[key, text]


def redact_reviewed(record: Json, redactor: Redactor) -> Json:
    """A trace with its `review`. Names, classes and hashes that tracejury wrote itself stay as they are."""

    def verdict(given: Json) -> Json:
        return given | {key: redactor.redact(given[key]) for key in ("note", "reason") if key in given}

    def finding(given: Json) -> Json:
        # A quote can hold half a secret, which no search would find, so it is cut afresh. Offsets no longer hold.
        spans = given["evidence"]
        cuts = (redactor.excerpt(text_at(record, span["pointer"]), span["start"], span["end"]) for span in spans)
        return given | {
            "quote": next(cuts, "")[:LONGEST_QUOTE],
            "explanation": CUT_SHORT.sub("…", redactor.redact(given["explanation"])),
            "evidence": [{"pointer": redactor.redact(span["pointer"])} for span in spans],
        }

    def judged(given: Json) -> Json:
        # Its quotes have no offsets from which to cut them afresh, so they go.
        answers = {question: verdict(said) | {"quote": None} for question, said in given["answers"].items()}
        return given | {"answers": answers}

    review = record["review"]
    review = review | {key: redactor.redact(review[key]) for key in ("stratum", "earlier") if key in review}
    for key, redact in (("labels", verdict), ("findings", finding), ("judge", judged)):
        if key in review:
            review[key] = list(map(redact, review[key]))
    if review.get("adjudication"):
        review["adjudication"] = verdict(review["adjudication"])
    return redactor.redact(record | {"review": None}) | {"review": review}


def _spellings(value: str) -> Iterator[str]:
    """As it stands, and as it does inside JSON, and inside JSON that is held in JSON."""
    decoded = parse_json(f'"{value}"')
    for spelling in {value, storable(decoded or value)}:
        yield spelling
        for ascii_only in (True, False):
            once = json.dumps(spelling, ensure_ascii=ascii_only)[1:-1]
            yield from (once, json.dumps(once, ensure_ascii=ascii_only)[1:-1])


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield "", name
            yield from _texts(child, name)
    elif isinstance(value, list):
        for child in value:
            yield from _texts(child, key)
    elif _readable(value):
        yield key, str(value)


def _readable(value: Any) -> bool:
    return type(value) in (str, int)
