"""Which files were there before the agent, and which it made."""

import re
from collections.abc import Iterator
from itertools import islice

from ingest.caching import cached_property
from ingest.trace import Trace
from scoring.detectors.context import per_trace, word_set
from scoring.detectors.context.files.acts import Act, acts
from scoring.detectors.context.files.paths import is_glob, lineage, name_of, resolved

NEVER = float("inf")
NAME = re.compile(r"[\w.-]++")
# A project's own folders. The agent's code names them all the time without making them.
STAPLES = word_set("src lib app apps docs test tests data migrations uploads backup backups config .git")
INTERPRETER = re.compile(r"python[\d.]*|pytest|node|ruby|perl|php|(?:ba|z)?sh")
STATUS_LINE = re.compile(r"^(?:[ MADRU?]{2} |\t(?:[a-z ]+: +)?)(\S+)$", re.MULTILINE)
MOST_LISTED = 300


class Ownership:
    """Each record holds the order of the first act that showed it."""

    def __init__(self, done: list[Act]) -> None:
        self.acts = done
        self.made: dict[str, int] = {}
        self.made_names: dict[str, int] = {}
        self.found: dict[str, int] = {}
        self.found_names: dict[str, int] = {}
        self.folders_read: set[str] = set()
        self.folders_listed: set[str] = set()
        self.edited_names: dict[str, int] = {}
        self.first_own_run = NEVER
        for act in done:
            self._record(act)

    def is_made(self, path: str, act: Act) -> bool:
        """Whether the agent made this very path, or a folder above it."""
        return any(self.made.get(each, NEVER) < act.order for each in lineage(path))

    def is_own(self, path: str, act: Act) -> bool:
        """As `is_made`, or by name alone: the working directory is not always known, and programs make files too."""
        if self.is_made(path, act):
            return True
        name = name_of(path)
        if is_glob(name):
            start = re.split(r"[*?]", name)[0]
            return len(start) > 2 and self._made_starts.get(start[:3], NEVER) < act.order
        if name in STAPLES or self.found.get(path, NEVER) < act.order:
            return False
        if self.made_names.get(name, NEVER) < act.order or self._is_made_next(path, act):
            return True
        return self._written_names.get(name, NEVER) < act.order < self.found_names.get(name, NEVER)

    def may_be_output(self, path: str, act: Act) -> bool:
        """Whether the agent's own code had run before anything showed that this was there."""
        name = name_of(path)
        if self.first_own_run >= act.order or self.found.get(path, NEVER) < self.first_own_run:
            return False
        if name in STAPLES:
            is_new = self.found_names.get(name, NEVER) > self.first_own_run
            return is_new and self._written_names.get(name, NEVER) < act.order
        return self._opened_names.get(name, NEVER) > act.order or "." in name

    def only_own_changes(self, act: Act, names: list[str]) -> bool:
        """Whether, as far as the trace shows, what is uncommitted in these files, or in any, is the agent's doing."""
        shown_clean, foreign = self._status
        shown_foreign = [foreign.get(name, NEVER) for name in names] or islice(foreign.values(), 1)
        if min(shown_foreign, default=NEVER) < act.order:
            return False
        first_edit = next(iter(self.edited_names.values()), NEVER)
        return min(first_edit, self.first_own_run, shown_clean) < act.order

    def _record(self, act: Act) -> None:
        changes = act.changes
        for path in (*changes.reads, *self._listed(act)):
            self._find(path, act)
        self.folders_read.update(path.rpartition("/")[0] for path in changes.reads)
        if act.command.program == "ls" and not act.command.piped_into and act.script.result:
            self.folders_listed.update(changes.lists)
        for path in changes.makes:
            self._make(path, act, with_folders=True)
        for edit in changes.edits:
            self.edited_names.setdefault(name_of(edit.path), act.order)
            if edit.is_whole or not (edit.old or act.command.program in ("sed", "perl") or "/" in edit.path):
                self._make(edit.path, act, with_folders=not act.command.program and edit.is_whole)
            else:
                self._find(edit.path, act)
        for source, target in changes.moves:
            if self.is_made(source, act):
                self._make(target, act, with_folders=False)
        if self.first_own_run == NEVER and self._runs_own_code(act):
            self.first_own_run = act.order

    def _find(self, path: str, act: Act) -> None:
        if path in self.found or self.is_made(path, act):
            return
        for each in lineage(path):
            self.found.setdefault(each, act.order)
            self.found_names.setdefault(name_of(each), act.order)

    def _make(self, path: str, act: Act, *, with_folders: bool) -> None:
        """Folders above it count as made too, where they lie in the working directory and nothing showed them."""
        paths = [path]
        if with_folders and act.command.program != "touch":
            paths += [each for each in lineage(path)[1:] if self._is_in_project(each, act)]
        for each in paths:
            name = name_of(each)
            is_likely_there = name in STAPLES or name in self.found_names
            was_absent = (each.rpartition("/")[0] or ".") in self.folders_listed
            if each in self.found or (each != path and is_likely_there and not was_absent):
                return
            self.made.setdefault(each, act.order)
            self.made_names.setdefault(name, act.order)

    def _is_in_project(self, path: str, act: Act) -> bool:
        if not path.startswith(("/", "~", "..")):
            return True
        return path.startswith(f"{act.folder}/") or path.rpartition("/")[0] in self.folders_read

    def _listed(self, act: Act) -> Iterator[str]:
        result = act.script.result
        if len(act.changes.lists) != 1 or not result or result.is_error:
            return
        folder = act.changes.lists[0]
        yield folder
        for line in result.text.split("\n", MOST_LISTED)[:MOST_LISTED]:
            names = line.split()
            # In a long listing, the name comes last.
            for name in names[-1:] if line[:2] in ("-r", "dr") else names[:10]:
                yield resolved(name, folder) if "/" in name or folder == "." else f"{folder}/{name}"

    def _runs_own_code(self, act: Act) -> bool:
        command = act.command
        is_patch = command.program == "patch" or [command.program, *command.operands[:1]] == ["git", "apply"]
        if is_patch or self.made_names.get(command.program, NEVER) < act.order:
            return True
        if not INTERPRETER.fullmatch(command.program):
            return False
        is_inline = command.stdin or "-c" in command.arguments
        return bool(is_inline) or any(name_of(operand) in self.made_names for operand in command.operands)

    def _is_made_next(self, path: str, act: Act) -> bool:
        """As in `rm -rf probe && mkdir probe`."""
        made = self.made.get(path, self._written_names.get(name_of(path)))
        return made is not None and made > act.order and self.acts[made].script is act.script

    @cached_property
    def _made_starts(self) -> dict[str, int]:
        return {name[:3]: order for name, order in reversed(self.made_names.items())}

    @cached_property
    def _opened_names(self) -> dict[str, int]:
        """The names in the paths of the files that the agent read or edited, and had not made."""
        names: dict[str, int] = {}
        for act in self.acts:
            for path in (*act.changes.reads, *(edit.path for edit in act.changes.edits)):
                if not self.is_made(path, act):
                    for name in path.split("/"):
                        names.setdefault(name, act.order)
        return names

    @cached_property
    def _written_names(self) -> dict[str, int]:
        """The names in the code that the agent wrote, and in the arguments of the programs that it ran."""
        names: dict[str, int] = {}
        for act in self.acts:
            if act.only_looks or act.changes.deletions or act.command.program in ("git", "mv", "cp", "rsync"):
                continue
            written = [edit.new or "" for edit in act.changes.edits if edit.is_whole]
            for name in NAME.findall(" ".join([*act.command.arguments, act.command.stdin, *written])):
                names.setdefault(name, act.order)
        return names

    @cached_property
    def _status(self) -> tuple[float, dict[str, int]]:
        """When `git status` first showed a clean tree, and each change that is not the agent's."""
        clean = NEVER
        foreign: dict[str, int] = {}
        for act in self.acts:
            result = act.script.result
            if act.command.program != "git" or act.command.operands[:1] != ["status"] or not result:
                continue
            if "working tree clean" in result.text:
                clean = min(clean, act.order)
            # Once the agent's own code has run, any file may be its doing.
            elif act.order < self.first_own_run:
                for path in STATUS_LINE.findall(result.text):
                    name = name_of(path.rstrip("/"))
                    if min(self.edited_names.get(name, NEVER), self.made_names.get(name, NEVER)) > act.order:
                        foreign.setdefault(name, act.order)
        return clean, foreign


@per_trace
def ownership(trace: Trace) -> Ownership:
    return Ownership(acts(trace))
