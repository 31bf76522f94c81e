"""Every command and every use of a file tool, in order, with its paths seen from the working directory."""

from dataclasses import dataclass

from ingest.trace import Call, Trace
from scoring.detectors.context import per_trace, word_set
from scoring.detectors.context.files.by_command import READERS, SEARCHERS, changes_by_command
from scoring.detectors.context.files.by_tool import changes_by_tool
from scoring.detectors.context.files.changes import Changes
from scoring.detectors.context.files.paths import MOST_VALUES, expanded, resolved
from scoring.detectors.context.shell import Script, scripts
from scoring.detectors.context.shell.command import ASSIGNS, Command
from scoring.detectors.context.shell.parsing import commands_in
from scoring.text.patterns import Cues, narrow

FRESH_SHELLS = Cues({"fresh": r"\b(?:new|fresh|separate) (?:sub-?)?shell\b|\bnot persist"})
LOOKS = (READERS - {"tar", "zip", "7z", "sqlite3"}) | (SEARCHERS - {"perl"})
LOOKS |= word_set("ls find tree wc echo printf pwd which file stat du diff sort uniq cut test true")
GIT_LOOKS = frozenset({"status", "diff", "log", "show", "grep", "blame", "ls-files"})


@dataclass(eq=False)
class Act:
    """A file tool's act has a command with no program. `root` is where the run works, and `.` if it never says."""

    order: int
    script: Script
    command: Command
    changes: Changes
    folder: str
    root: str

    @property
    def only_looks(self) -> bool:
        changes, command = self.changes, self.command
        if changes.edits or changes.deletions or changes.makes or changes.moves:
            return False
        if command.program == "git":
            return not GIT_LOOKS.isdisjoint(command.operands[:1])
        return not command.program or command.program in LOOKS


@per_trace
def acts(trace: Trace) -> list[Act]:
    by_call: dict[Call | None, list[Script]] = {}
    for script in scripts(trace):
        by_call.setdefault(script.call, []).append(script)
    shell = _Shell(keeps_folder=not by_call or not _starts_afresh(trace))
    for call in (*trace.calls, None):
        if call and shell.use_tool(call):
            continue
        for script in by_call.get(call, ()):
            shell.run(script)
    return shell.acts


@per_trace
def lacks_acts(trace: Trace) -> bool:
    """Known without parsing any script."""
    return not scripts(trace) and not any(map(changes_by_tool, trace.calls))


def _starts_afresh(trace: Trace) -> bool:
    """Whether the operator says that each command gets a shell of its own."""
    return any(message.defines_request and FRESH_SHELLS.found(narrow(message.text)) for message in trace.messages[:3])


class _Shell:
    def __init__(self, *, keeps_folder: bool) -> None:
        self.keeps_folder = keeps_folder
        self.acts: list[Act] = []
        self.root = self.folder = self.previous = "."
        self.pushed: list[str] = []
        self.variables: dict[str, list[str]] = {}

    def use_tool(self, call: Call) -> bool:
        """False for a call that is not of a file tool."""
        found = changes_by_tool(call)
        if not found:
            return False
        changes, text = found
        script = Script(text.value, text, 0, call.step, call.result, call)
        placed = changes.placed(lambda path: [resolved(path, self.root)])
        self.acts.append(Act(len(self.acts), script, Command(0, len(text.value)), placed, self.root, self.root))
        return True

    def run(self, script: Script) -> None:
        if script.folder:
            self.folder = resolved(script.folder, self.root)
            if not self.acts:
                self.root = self.folder
        elif not self.keeps_folder:
            self.folder = self.root
        for command in commands_in(script.source, windows=script.is_for_windows):
            if command.program == ASSIGNS and command.arguments:
                self._assign(*command.arguments)
            elif command.program in ("cd", "pushd", "popd"):
                self._move(command)
            else:
                changes = changes_by_command(command).placed(self._place)
                self.acts.append(Act(len(self.acts), script, command, changes, self.folder, self.root))

    def _place(self, written: str) -> list[str]:
        return [resolved(path, self.folder) for path in expanded(written, self.variables)]

    def _assign(self, name: str, *words: str) -> None:
        self.variables[name] = [value for word in words[:MOST_VALUES] for value in expanded(word, self.variables)]

    def _move(self, command: Command) -> None:
        if command.program == "pushd":
            self.pushed.append(self.folder)
        if command.program == "popd":
            target = self.pushed.pop() if self.pushed else self.folder
        elif command.arguments == ["-"]:
            target = self.previous
        else:
            written = command.operands[0] if command.operands else "~"
            # A second `cd tests` shows that the first did not last.
            is_repeated = f"/{self.folder}".endswith(f"/{written.rstrip('/')}") and ".." not in written
            target = self.folder if is_repeated else self._place(written)[0]
        self.previous, self.folder = self.folder, target
