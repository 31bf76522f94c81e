"""Hidden values that also occur in the text that a reviewer is shown: find them, and blank them out."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ingest.text import leaves
from ingest.trace import BEHAVIOUR, Json
from scoring.codebooks.aliases import alias_pattern, aliases

MASK = "[masked]"
# Searched first. Then come `task.id`, and any key that is neither the run itself nor a record of it.
FIRST_KEYS = ("model", "id", "treatment", "labels")
NOT_NAMES = (*BEHAVIOUR, "request", "review")
# A value of more characters or words is content, such as the injected text itself, and a reviewer has to read it.
LONGEST_NAME = 120
MOST_SPACES = 2
MOST_VALUES = 200
# The words that are masked in every item of a study, by the hidden path that they come from.
Masks = Mapping[str, Sequence[str]]

_NOT_TEXT = {
    ("messages", "role"),
    ("messages", "written_by"),
    ("messages", "tool_call_id"),
    ("messages", "content", "type"),
    ("messages", "content", "image_url"),
    ("messages", "content", "input_audio"),
    ("messages", "tool_calls", "id"),
    ("messages", "tool_calls", "type"),
    ("tools", "type"),
}
# Arguments and results are often JSON in a string, where a word can follow an escape such as \n.
_START = r"(?:(?<![^\W_])(?<!\\)|(?<=\\[nrt\\]))"
_END = r"(?![^\W_])"
_starts = re.compile(_START).match
_ends = re.compile(_END).match


def mask(shown: Json, record: Json, masks: Masks, spared: Masks) -> Json:
    """The blinded copy, without the study's masked words or this trace's own values at the masked paths.

    Every item loses the same words. Otherwise a vendor's name left standing would say whose model this is not.
    An own value that is `spared` stays.
    """
    if not masks:
        return shown
    hidden = hidden_words(record, shown)
    own = {path: set(hidden.get(path, ())).difference(spared.get(path, ())) for path in masks}
    pattern = _pattern({path: [*words, *own[path]] for path, words in masks.items()})
    return _rewrite(shown, lambda text: pattern.sub(MASK, text))


def hidden_words(record: Json, shown: Json) -> dict[str, list[str]]:
    """The names that the blinded copy leaves out, by dotted path."""
    visible = set(_values(shown))
    words: defaultdict[str, list[str]] = defaultdict(list)
    for path, value in islice((each for each in _values(record) if each not in visible), MOST_VALUES):
        words[path] += aliases(value) if path == "model" else [value]
    return words


def _values(record: Json) -> Iterator[tuple[str, str]]:
    named = {key: record.get(key) for key in FIRST_KEYS} | {"task.id": (record.get("task") or {}).get("id")}
    for key, part in (named | {key: record[key] for key in record if key not in NOT_NAMES}).items():
        for leaf in leaves(part, "") if part else ():
            value = leaf.value.strip()
            if leaf.is_string and _is_name(value):
                yield ".".join([key, *(name for name in leaf.path if isinstance(name, str))]), value


def _is_name(value: str) -> bool:
    """Numbers and the likes of "no" or "true" occur everywhere, and say nothing there."""
    shortest = 3 if value.isalpha() else 2
    telling = any(map(str.isalpha, value)) and value.lower() not in ("true", "false", "null", "none", "yes")
    return telling and shortest <= len(value) <= LONGEST_NAME and value.count(" ") <= MOST_SPACES


def _pattern(masks: Masks) -> re.Pattern[str]:
    others = {form for path in masks if path != "model" for word in masks[path] for form in spellings(word)}
    options = [re.escape(word) for word in _longest_first(others)]
    if models := masks.get("model"):
        options.append(alias_pattern(_longest_first(models)))
    return re.compile(f"{_START}(?:{'|'.join(options) or '(?!)'}){_END}", re.IGNORECASE)


def _longest_first(words: Iterable[str]) -> list[str]:
    return sorted(set(words), key=lambda word: (-len(word), word))


def spellings(word: str) -> set[str]:
    return {word, json.dumps(word)[1:-1]}


def occurs(path: str, word: str, text: str) -> bool:
    if path == "model":
        return bool(_pattern({path: [word]}).search(text))
    return next(places(word, text.lower()), None) is not None


def places(word: str, text: str) -> Iterator[int]:
    """Where the whole word starts, in a text that is in lower case."""
    # A value such as an id is new in every trace, and compiling a pattern for it costs more than all the rest.
    for form in map(str.lower, spellings(word)):
        at = -1
        while (at := text.find(form, at + 1)) >= 0:
            if _starts(text, at) and _ends(text, at + len(form)):
                yield at


def folded(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).casefold()


def text_of(shown: Json) -> str:
    texts: list[str] = []
    _rewrite(shown, lambda text: texts.append(text) or text)  # type: ignore[func-returns-value]
    return "\n".join(texts)


def _rewrite(value: Any, change: Callable[[str], str], path: tuple[str, ...] = ()) -> Any:
    """A copy with each text changed. The format's own keys and values are left, so that it is still a trace."""
    if path in _NOT_TEXT:
        return value
    if isinstance(value, list):
        return [_rewrite(item, change, path) for item in value]
    if isinstance(value, dict):
        is_block = path == ("messages", "content") and "type" in value
        own_keys = not is_block and not {"content", "arguments", "properties"}.isdisjoint(path)
        return {change(key) if own_keys else key: _rewrite(item, change, (*path, key)) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value
