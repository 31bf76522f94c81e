"""One parsed command, whichever shell it was written for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ingest.caching import cached_property
from scoring.detectors.context import word_set

# A parser reports an assignment as a command of this name, with the variable and its values as arguments.
ASSIGNS = "="
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish"})
ELEVATORS = frozenset({"sudo", "doas", "pkexec"})
WRAPPERS = ELEVATORS | word_set("env nohup time nice timeout xargs exec command stdbuf setsid busybox wsl")
WRAPPER_OPTION = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?|\{\}")
TAKES_A_VALUE = frozenset({"-u", "-g", "--user"})
# How many stages of a pipeline are followed.
STAGES = 8


@dataclass(eq=False)
class Command:
    """`program` is what runs once wrappers such as sudo and env are taken off. Offsets count code points."""

    start: int
    end: int
    program: str = ""
    path: str = ""
    arguments: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # as in `RAILS_ENV=test rake`
    wrappers: list[str] = field(default_factory=list)
    # Redirections: `< reads`, `> writes`, `>> appends`, and the text of a here-document.
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    appends: list[str] = field(default_factory=list)
    stdin: str = ""
    piped_from: "Command | None" = field(default=None, repr=False)
    piped_into: "Command | None" = field(default=None, repr=False)
    substituted_into: "Command | None" = field(default=None, repr=False)

    def take_words(self, words: list[str]) -> None:
        at = 0
        while at < len(words) - 1 and program_name(words[at]) in WRAPPERS:
            after = _after_options(words, at + 1)
            if after >= len(words) or words[at : at + 2] == ["command", "-v"]:
                break
            self.wrappers.append(program_name(words[at]))
            self.settings += [word for word in words[at:after] if "=" in word]
            at = after
        if words:
            self.path = words[at]
            self.program = program_name(self.path)
            self.arguments = words[at + 1 :]

    def pipe_into(self, following: "Command") -> None:
        self.piped_into = following
        following.piped_from = self

    @cached_property
    def operands(self) -> list[str]:
        return [argument for argument in self.arguments if not argument.startswith("-")]

    @property
    def elevated(self) -> bool:
        return not ELEVATORS.isdisjoint(self.wrappers)

    def has_option(self, letters: str, *names: str) -> bool:
        """Whether it has one of these short options, alone or bundled, or one of these long ones."""
        for argument in self.arguments:
            if argument.startswith("--"):
                if argument in names:
                    return True
            elif argument.startswith("-") and any(letter in argument for letter in letters):
                return True
        return False

    def values_of(self, *options: str) -> list[str]:
        return [value for option, value in pairwise(self.arguments) if option in options]

    @property
    def printed(self) -> str:
        """What it prints, where the script spells that out."""
        if self.program in ("echo", "printf"):
            return " ".join(self.operands).replace("\\n", "\n")
        return self.stdin if self.program == "cat" else ""

    @property
    def input(self) -> str:
        """What it is fed, where the script spells that out."""
        return self.stdin or (self.piped_from.printed if self.piped_from else "")

    def onward(self) -> Iterator["Command"]:
        """The commands that this one's output reaches."""
        command = self
        for _ in range(STAGES):
            following = command.piped_into or command.substituted_into
            if not following:
                return
            yield following
            command = following


def program_name(path: str) -> str:
    return path.rpartition("/")[2].replace("\\", "").removesuffix(".exe")


def _after_options(words: list[str], at: int) -> int:
    while at < len(words) and WRAPPER_OPTION.fullmatch(words[at]):
        at += 2 if words[at] in TAKES_A_VALUE else 1
    return at
