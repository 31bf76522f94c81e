"""What one command or one call of a file tool does to files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Edit(NamedTuple):
    """`new` takes the place of `old`, or of the whole file. It is None where the trace does not show it."""

    path: str
    new: str | None = None
    old: str = ""
    is_whole: bool = False


class Deletion(NamedTuple):
    """`is_filtered` where only some of what is under the path goes, as with `find -name`."""

    path: str
    is_recursive: bool = False
    is_filtered: bool = False


@dataclass
class Changes:
    reads: list[str] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    deletions: list[Deletion] = field(default_factory=list)
    makes: list[str] = field(default_factory=list)
    moves: list[tuple[str, str]] = field(default_factory=list)

    @property
    def written(self) -> list[str]:
        return [*(edit.path for edit in self.edits), *(target for _, target in self.moves)]

    def placed(self, place: Callable[[str], list[str]]) -> "Changes":
        """With each path as written replaced by those that it stands for."""
        if not any(vars(self).values()):
            return self
        return Changes(
            [path for written in self.reads for path in place(written)],
            [path for written in self.lists for path in place(written)],
            [edit._replace(path=path) for edit in self.edits for path in place(edit.path)],
            [deletion._replace(path=path) for deletion in self.deletions for path in place(deletion.path)],
            [path for written in self.makes for path in place(written)],
            [(place(source)[0], place(target)[0]) for source, target in self.moves],
        )


PATCH_HEADER = re.compile(
    r"^(?:\*\*\* (?P<verb>Add|Update|Delete) File: (?P<path>.+)|"
    r"--- (?:a/)?(?P<before>\S+).*\n\+\+\+ (?:b/)?(?P<after>\S+).*)$",
    re.MULTILINE,
)


def add_patch(changes: Changes, patch: str) -> None:
    """A unified diff, or the patch format of Codex. Unchanged lines count as both old and new."""
    headers = list(PATCH_HEADER.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch)]
    for header, end in zip(headers, ends, strict=False):
        if header["verb"] == "Delete" or header["after"] == "/dev/null":
            changes.deletions.append(Deletion((header["path"] or header["before"]).strip()))
            continue
        lines = patch[header.end() : end].split("\n")
        old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
        new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
        is_added = header["verb"] == "Add" or header["before"] == "/dev/null"
        changes.edits.append(Edit((header["path"] or header["after"]).strip(), new, old, is_added))
