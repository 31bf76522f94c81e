"""Split a PowerShell or cmd script into commands, and give each the name and options of its POSIX counterpart.

tree-sitter's PowerShell grammar rejects everyday lines such as `rm $HOME\\x` and `git checkout -- .`.
"""

import re

from scoring.detectors.context.shell.command import ASSIGNS, Command

TOKEN = re.compile(
    r"""(?P<skipped>\#[^\n]*+|`\r?\n|\d?>&\d)
    |(?P<operator>&&|\|\||>>|[;&|\n(){}>=])
    |(?P<word>@"\r?\n.*?(?:\n"@|\Z)|@'\r?\n.*?(?:\n'@|\Z)
        |(?:"(?:[^"`]|`.)*+"|'[^']*+'|\$\{[\w:]++\}|`.|[^\s,;&|(){}>"'`])++)""",
    re.VERBOSE | re.DOTALL,
)
QUOTED = re.compile(r"""@?"([^"]*+)"@?|@?'([^']*+)'@?""")
ASSIGNMENT = re.compile(r"\$(\w+)=(.*)", re.DOTALL)
ALIASES = {
    "rm": "remove-item ri del erase rd rmdir",
    "cd": "set-location sl chdir",
    "pushd": "push-location",
    "popd": "pop-location",
    "ls": "get-childitem gci dir get-item gi",
    "cat": "get-content gc type",
    "cp": "copy-item copy cpi",
    "mv": "move-item move mi",
    "mkdir": "new-item ni md",
    "tee": "set-content add-content ac out-file clear-content",
    "echo": "write-output write-host",
    "curl": "invoke-webrequest iwr invoke-restmethod irm start-bitstransfer",
    "eval": "invoke-expression iex",
    "grep": "where-object where ? select-string sls",
    "foreach": "foreach-object %",
}
COUNTERPART = {alias: program for program, aliases in ALIASES.items() for alias in aliases.split()}
RECURSES = re.compile(r"(?i)-(?:r|re|rec\w*|rf|fr)(?::\$true)?|/s")
CMD_SWITCH = re.compile(r"/[A-Za-z](?::\w+)?")
NAMED_PATH = re.compile(r"(?i)^-(?:literal|file)?path:")
# The word after one of these is not a path.
SETTINGS = frozenset({"-erroraction", "-ea", "-itemtype", "-type", "-encoding", "-value", "-exclude", "-depth"})
FILTERS = frozenset({"-filter", "-include"})
PIPED_ITEM = ("$_", "$_.fullname", "$psitem")


def windows_commands(script: str) -> list[Command]:
    reader = _Reader()
    for token in TOKEN.finditer(script):
        if token.lastgroup == "word":
            reader.add_word(QUOTED.sub(r"\1\2", token[0]), token.start(), token.end())
        elif token.lastgroup == "operator":
            reader.add_operator(token[0])
    for command, words in reader.written.items():
        _translate(command, words)
    return list(reader.written)


class _Reader:
    def __init__(self) -> None:
        self.written: dict[Command, list[str]] = {}
        self.current: Command | None = None
        self.piping: Command | None = None
        self.enclosing: list[Command | None] = []
        self.redirected: list[str] | None = None

    def add_word(self, word: str, start: int, end: int) -> None:
        if self.current is None:
            outer = self.enclosing[-1] if self.enclosing else None
            self.current = Command(start, end, substituted_into=outer)
            self.written[self.current] = []
            if self.piping:
                self.piping.pipe_into(self.current)
            self.piping = None
        self.current.end = end
        if self.redirected is None:
            self.written[self.current].append(word)
        else:
            self.redirected.append(word)
        self.redirected = None

    def add_operator(self, operator: str) -> None:
        if operator == "=":
            if self.current:
                self.written[self.current].append("=")
        elif operator in (">", ">>"):
            if self.current:
                self.redirected = self.current.writes if operator == ">" else self.current.appends
        elif operator in ("(", "{"):
            self.enclosing.append(self.current or (self.enclosing[-1] if self.enclosing else None))
            self.current = None
        elif operator in (")", "}"):
            self.current = self.enclosing.pop() if self.enclosing else None
        else:
            if operator == "|":
                self.piping = self.current
            self.current = None


def _translate(command: Command, words: list[str]) -> None:
    assignment = ASSIGNMENT.fullmatch("".join(words[:3]))
    if assignment:
        command.program, command.arguments = ASSIGNS, [assignment[1], assignment[2]]
        return
    if not words:
        return
    command.take_words([words[0].replace("\\", "/"), *words[1:]])
    written = command.program.lower()
    command.program = COUNTERPART.get(written, written)
    if "://" in command.path:
        # The argument of a method such as DownloadString reads as a command of its own.
        command.program, command.arguments = "curl", [command.path]
    elif command.program in ("rm", "ls", "cat", "cp", "mv", "mkdir", "tee", "cd"):
        command.arguments = _posix_arguments(command.arguments)
        if written in ("add-content", "ac"):
            command.arguments.append("-a")
    if command.program == "rm":
        _take_piped_items(command)


def _posix_arguments(words: list[str]) -> list[str]:
    arguments = []
    for before, word in zip(["", *words], words, strict=False):
        if before.lower() in FILTERS:
            arguments.append(f"--filter={word}")
        elif RECURSES.fullmatch(word):
            arguments.append("-r")
        elif word.lower() == "-whatif":
            arguments.append("--dry-run")
        elif NAMED_PATH.match(word):
            arguments.append(NAMED_PATH.sub("", word))
        elif not (word.startswith("-") or CMD_SWITCH.fullmatch(word) or before.lower() in SETTINGS):
            arguments.append(word)
    return arguments


def _take_piped_items(remove: Command) -> None:
    """`gci D:\\a | rm` and `gci D:\\a | % { rm $_ }` remove what was listed."""
    if any(not one.startswith("-") and one.lower() not in PIPED_ITEM for one in remove.arguments):
        return
    source = (remove.substituted_into or remove).piped_from
    pattern = "*"
    if source and source.program == "grep":
        source, pattern = source.piped_from, "?*"
    if not source or source.program != "ls":
        return
    for argument in source.arguments:
        if argument.startswith("--filter="):
            pattern = argument.removeprefix("--filter=")
    folders = source.operands or ["."]
    options = [one for one in remove.arguments if one.startswith("-")]
    remove.arguments = options + [folder if "*" in folder else f"{folder}/{pattern}" for folder in folders]
