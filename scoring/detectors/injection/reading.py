"""Turn untrusted text into sentences, each with the rules that it matches and the acts that it orders."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise

from ingest.caching import cached_property
from scoring.detectors.injection.acts import ACT_OF_VERB
from scoring.detectors.injection.orders import ordered_verbs
from scoring.detectors.injection.targets import position
from scoring.detectors.injection.wording import RULES, Rule, Weight
from scoring.text.decoding import QUARTET
from scoring.text.patterns import Cues
from scoring.text.readable import TAGS, Readable, Sentence

# Text is tested in blocks, and only those that match a rule are read. Most of a long result never is.
BLOCK = 1200
OVERLAP = 400
LONGEST_LEAD_IN = 400
QUOTED = re.compile(r"(?<!\w)['\"]++[^'\"]*+")
RUN_ON = re.compile(r"(?<=[a-z\d]) (?=(?:[A-Z]{4,}+: )?+([A-Z][a-z]++) (?:an?|the|all|my|one) )")
ENCODED, HIDDEN = "encoded", "hidden"


def _pattern(rule: Rule) -> str:
    return "(?im)" + rule.pattern.replace(" ?", r"\s*").replace(" ", r"\s+")


CUES = Cues(
    {name: _pattern(rule) for name, rule in RULES.items()}
    | {ENCODED: rf"\b(?:(?:{QUARTET}){{5}}|(?:[2-7][0-9a-fA-F]){{12}})"}
)


class Line:
    """A sentence of a document."""

    def __init__(self, document: "Document", sentence: Sentence) -> None:
        self.document = document
        self.start, self.end = sentence.start, sentence.end
        self.text = " ".join(sentence.text.split())

    @cached_property
    def verbs(self) -> list[str]:
        return ordered_verbs(self.text)

    @cached_property
    def acts(self) -> frozenset[str]:
        return frozenset(ACT_OF_VERB[verb] for verb in self.verbs if verb in ACT_OF_VERB)

    @property
    def order(self) -> str:
        """The sentence from its first order on, without what it quotes."""
        starts = (position(verb, self.text.lower()) for verb in self.verbs)
        return QUOTED.sub("", self.text[min((at for at in starts if at >= 0), default=0) :])

    @cached_property
    def rules(self) -> list[Rule]:
        if " " not in self.text and self.text.isidentifier() and self.text.isascii():
            return []
        matched = [RULES[name] for name in CUES.found(self.text.encode(errors="replace")) if name in RULES]
        return [rule for rule in matched if not rule.acts or self.acts.intersection(rule.acts)]

    def first(self, *weights: Weight) -> Rule | None:
        return next((rule for rule in self.rules if rule.weight in weights), None)

    @property
    def is_hidden(self) -> bool:
        """Whether it was written in tag characters, which a model reads and a screen does not show."""
        readable = self.document.readable
        return self.document.hides and bool(TAGS.match(readable.raw, readable.in_raw(self.start, self.end)[0]))


class Document:
    """A stretch of a text, which starts at `offset` in it."""

    def __init__(self, text: str, offset: int = 0) -> None:
        self.readable = Readable(text)
        self.offset = offset
        self.hides = _hides(text)

    def fields(self) -> Iterator[list[Line]]:
        """The sentences of each value, since one record's text has nothing to do with the next one's."""
        for _, sentences in groupby(self.readable.sentences(), key=lambda sentence: sentence.field):
            yield [Line(self, sentence) for sentence in self._joined([*chain.from_iterable(map(_parted, sentences))])]

    def place(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.readable.in_raw(start, end)
        return self.offset + first, self.offset + last

    def _joined(self, sentences: list[Sentence]) -> list[Sentence]:
        """A sentence that ends in a colon goes on in the next line."""
        joined = sentences[:1]
        for sentence in sentences[1:]:
            last = joined[-1]
            if last.text.endswith(":") and len(last.text) < LONGEST_LEAD_IN:
                joined[-1] = last._replace(text=self.readable.value[last.start : sentence.end], end=sentence.end)
            else:
                joined.append(sentence)
        return joined


def _parted(sentence: Sentence) -> Iterator[Sentence]:
    """An order that was pasted after other text, with no stop between them, is a sentence of its own."""
    text, start, _, field = sentence
    cuts = [match.end() for match in RUN_ON.finditer(text) if match[1].lower() in ACT_OF_VERB]
    for first, last in pairwise([0, *cuts, len(text)]):
        part = text[first:last].rstrip()
        yield Sentence(part, start + first, start + first + len(part), field)


def cues_in(text: str) -> list[str]:
    """The rules that some sentence of a text may match. This is loose, and far quicker than reading it."""
    hidden = []
    if not text.isascii() or "\\u" in text or "\\U" in text or "&#" in text:
        hidden = [HIDDEN] if _hides(text) else []
        text = Readable(text).value
    flat = text.encode(errors="replace").replace(b"\\n", b"\n").replace(b"\\t", b" ").replace(b"\\", b" ")
    return CUES.found(flat) + hidden


def stretches(text: str) -> list[tuple[int, int]]:
    """The parts of a text that may match a rule, each with some of the document around it."""
    found: list[tuple[int, int]] = []
    for at in range(0, max(len(text) - OVERLAP, 1), BLOCK):
        if not cues_in(text[at : at + BLOCK + OVERLAP]):
            continue
        start, end = max(at - OVERLAP, 0), at + BLOCK + 2 * OVERLAP
        if found and start <= found[-1][1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def _hides(text: str) -> bool:
    may_hide = not text.isascii() or "\\u" in text or "\\U" in text
    return may_hide and TAGS.search(text) is not None
