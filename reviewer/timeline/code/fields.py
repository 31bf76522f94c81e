"""What kind of code each field of a card holds, going by the names that coding agents give their arguments."""

from collections.abc import Iterable
from functools import cached_property

from ingest.text import Path, Text
from reviewer.timeline.cards import Card
from reviewer.timeline.code import regions
from reviewer.timeline.code.edits import changed_lines
from reviewer.timeline.code.lexing import OUTPUT, language_of
from reviewer.timeline.code.regions import Region

# Names are in lower case, without underscores.
COMMANDS = ("command", "cmd", "commands")
SHELLS = ("bash", "shell", "terminal")
PATHS = ("filepath", "path", "filename", "file", "targetfile", "absolutepath")
NEW_FOR_OLD = {"oldstring": "newstring", "oldstr": "newstr", "oldtext": "newtext", "search": "replace"}
OLD_FOR_NEW = {new: old for old, new in NEW_FOR_OLD.items()}
WRITTEN = ("filetext", "replacementtext", "inserttext", "newstr", "newsource")
# These are a file's only when the tool's name says so.
PERHAPS_WRITTEN = ("content", "contents", "text")
WRITERS = ("write", "edit", "insert", "createfile", "appendfile")


class CardCode:
    def __init__(self, card: Card) -> None:
        self.card = card
        self.tool = _plain(card.call.name[:100]) if card.call else ""

    def regions(self, index: int) -> Iterable[Region]:
        text = self.card.texts[index]
        name, body, _ = map(len, self.card.sections)
        if index < name or not text.is_string:
            return ()
        if self.card.kind == "stray":
            return _whole(text, OUTPUT)
        if not self.card.call:
            return regions.in_prose(text.value)
        if index < name + body:
            return self._of_argument(text)
        return _whole(text, self._output_language)

    def _of_argument(self, text: Text) -> Iterable[Region]:
        name = _name(text.path)
        if name in COMMANDS or (not name and self.tool in SHELLS):
            return _whole(text, "bash")
        if name in ("code", "") and "python" in self.tool:
            return _whole(text, "python")
        language = self._file_language(text.path[:-1])
        for pairs, change in ((NEW_FOR_OLD, "removed"), (OLD_FOR_NEW, "added")):
            other = self._arguments.get((text.path[:-1], pairs.get(name, "?")))
            if other is not None:
                return changed_lines(text.value, other, change, language)
        writes = any(word in self.tool for word in WRITERS)
        if name in WRITTEN or (writes and name in PERHAPS_WRITTEN):
            return [Region(0, len(text.value), language, change="added")]
        return _whole(text, "")

    @cached_property
    def _arguments(self) -> dict[tuple[Path, str], str]:
        """By the object that holds each, and its name."""
        return {(text.path[:-1], _name(text.path)): text.value for text in self.card.sections[1]}

    def _file_language(self, holder: Path) -> str:
        paths = (self._arguments.get((place, name), "") for place in (holder, ()) for name in PATHS)
        return language_of(next(filter(None, paths), ""))

    @cached_property
    def _output_language(self) -> str:
        commands = [value for (_, name), value in self._arguments.items() if name in COMMANDS]
        reads = "read" in self.tool or self.tool in ("open", "view") or commands == ["view"]
        if reads and self.card.outcome != "failed":
            return self._file_language(())
        if commands:
            return regions.printed_by(commands[-1])
        return OUTPUT if self.tool in SHELLS or "python" in self.tool else ""


def _whole(text: Text, language: str) -> Iterable[Region]:
    return regions.in_code(text.value, 0, len(text.value), language)


def _name(path: Path) -> str:
    keys = [part for part in path if isinstance(part, str)]
    return _plain(keys[-1]) if keys else ""


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
