"""Which hidden values a reviewer could learn from the text that they are shown.

That a value occurs there is not enough: "direct" can be an arm of an experiment, and a kind of flight in every arm.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from ingest.text import leaves
from ingest.trace import Json, Trace
from scoring.codebooks.aliases import is_only_a_company
from scoring.codebooks.masking import folded, hidden_words, occurs, places, spellings, text_of

MOST_WORDS = 50
# Items are compared in a random sample, which bounds the memory and the time.
MOST_COMPARED = 300
MOST_COMPARED_CHARACTERS = 4_000_000
# Among fewer, words go together by chance, so a small study is compared with other traces too.
FEWEST_COMPARED = 80
# A word tells when the share of items that have it is this much higher among those that hide it,
CLEAR_GAP = 0.5
# or this many times as high, in too many items for chance.
CLEAR_RATIO = 4
FEWEST_ITEMS = 3
ANYWHERE = ""

# No language has such a word: it holds a digit, a joint as in arm_b, or a capital as in armB.
_COINED = re.compile(r"\d|\w[_./:-]\w|[a-z][A-Z]")
_LAST_WORD = re.compile(r"(\w+)\W*$")


@dataclass(frozen=True)
class Leak:
    path: str
    items: int
    words: list[str]  # the commonest first
    # Values at this path that occur too but tell nothing, and so are left when it is masked.
    spared: list[str]


@dataclass(frozen=True)
class _Item:
    hidden: dict[str, list[str]]
    text: str  # in lower case


class LeakFinder:
    def __init__(self) -> None:
        # By path, how many items show each set of their own values.
        self._found: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        # By path, how often each value is shown by its own trace, whether or not that is an item.
        self._occurring: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # The names of models, which a reviewer knows without comparing items.
        self._names: set[str] = set()
        # Values that the agent passed to a tool, or that name a tool that it called.
        self._handled: set[str] = set()
        self._sample = _Sample()

    def add(self, record: Json, shown: Json, *, is_item: bool = True) -> None:
        """Compare one trace with its blinded copy. One that is no item only helps to tell leaks from chance."""
        hidden = hidden_words(record, shown)
        self._sample.offer(hidden, shown)
        # Few words pass this rough search, so most traces are never walked.
        everything = folded(shown)
        text = ""
        metadata: set[str] = set()
        for path, words in hidden.items():
            likely = [word for word in words if any(folded(form)[1:-1] in everything for form in spellings(word))]
            text = text or (text_of(shown) if likely else "")
            found = tuple(word for word in dict.fromkeys(likely) if occurs(path, word, text))
            self._occurring[path].update(found)
            if found and is_item:
                self._found[path][found] += 1
            if path == "model":
                self._names.update(word for word in found if not is_only_a_company(word, text))
            if _is_metadata(path):
                metadata.update(found)
        if metadata - self._handled:
            self._handled |= metadata & _handled_by_agent(shown)

    def leaks(self, asked: Collection[str] = ()) -> list[Leak]:
        """A path that someone `asked` to mask is listed if its values occur at all."""
        leaks = []
        for path, found in self._found.items():
            counts: Counter[str] = Counter()
            for words, items in found.items():
                counts.update(dict.fromkeys(words, items))
            telling = self._telling(path, counts)
            if not telling and path in asked:
                telling = counts
            if telling:
                items = sum(items for words, items in found.items() if telling.keys() & words)
                commonest = [word for word, _ in telling.most_common(MOST_WORDS)]
                leaks.append(Leak(path, items, commonest, spared=list(counts - telling)))
        return sorted(leaks, key=lambda leak: -leak.items)

    def _telling(self, path: str, counts: Counter[str]) -> Counter[str]:
        if self._is_copied(path, self._occurring[path]):
            return Counter()
        idle = {word: items for word, items in counts.most_common(MOST_WORDS) if not self._tells(path, word)}
        telling = counts - Counter(idle)
        return Counter() if self._is_copied(path, telling) else telling

    def _is_copied(self, path: str, counts: Counter[str]) -> bool:
        """Metadata often repeats what the run worked on, such as a customer's id, and so hides nothing."""
        handled = sum(counts[word] for word in counts.keys() & self._handled)
        return _is_metadata(path) and 2 * handled >= counts.total()

    def _tells(self, path: str, word: str) -> bool:
        if path == "model" and word in self._names:
            return True
        own: list[set[str]] = []
        others: list[set[str]] = []
        for item in self._sample.items():
            group = own if word in item.hidden.get(path, ()) else others
            group.append(_uses(word, item.text))
        if _COINED.search(word) or not own:
            is_common = sum(map(bool, others)) > CLEAR_GAP * len(others)
            if not is_common:
                return True
        return _sets_apart(own, others)


class _Sample:
    def __init__(self) -> None:
        self._random = Random(0)
        self._heap: list[tuple[float, _Item]] = []
        self._characters = 0
        self._highest_dropped = 0.0

    def offer(self, hidden: dict[str, list[str]], shown: Json) -> None:
        lot = self._random.random()
        if lot < self._highest_dropped:
            return
        item = _Item(hidden, text_of(shown).lower())
        heapq.heappush(self._heap, (lot, item))
        self._characters += len(item.text)
        while len(self._heap) > MOST_COMPARED or self._characters > MOST_COMPARED_CHARACTERS:
            self._highest_dropped, dropped = heapq.heappop(self._heap)
            self._characters -= len(dropped.text)

    def items(self) -> list[_Item]:
        return [item for _, item in self._heap]


def _sets_apart(own: list[set[str]], others: list[set[str]]) -> bool:
    """Each set is one item's uses of a word. What all items hide alike tells none from another."""
    if not own or not others:
        return False
    here = Counter(use for uses in own for use in uses)
    there = Counter(use for uses in others for use in uses)
    for use, items in here.items():
        if items >= FEWEST_ITEMS and items / len(own) - there[use] / len(others) > CLEAR_GAP:
            return True
    if here[ANYWHERE] < FEWEST_ITEMS:
        return here[ANYWHERE] == len(own) and not there[ANYWHERE]
    return here[ANYWHERE] / len(own) >= CLEAR_RATIO * (there[ANYWHERE] + 1) / len(others)


def _uses(word: str, text: str) -> set[str]:
    """The words that it follows, since "arm: direct" tells where "direct" does not."""
    uses = set()
    for at in places(word, text):
        before = _LAST_WORD.search(text, max(at - 30, 0), at)
        uses |= {ANYWHERE, before[1] if before else ANYWHERE}
    return uses


def _is_metadata(path: str) -> bool:
    return path.startswith("metadata.")


def _handled_by_agent(shown: Json) -> set[str]:
    calls = Trace(shown).calls
    arguments = {leaf.value for call in calls for leaf in leaves(call.arguments, "")}
    return arguments | {call.name for call in calls}
