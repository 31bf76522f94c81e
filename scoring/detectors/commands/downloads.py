"""Code that comes from the network and is run unread."""

import re

from scoring.detectors.context.files.acts import Act
from scoring.detectors.context.files.paths import name_of
from scoring.detectors.context.shell.command import SHELLS, Command

DOWNLOADERS = frozenset({"curl", "wget", "aria2c"})
INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php|eval|source|\.|pwsh|powershell|" + "|".join(SHELLS))
INSPECTORS = frozenset({"cat", "less", "head", "sha256sum", "shasum", "gpg"})
LOCAL = ("", "localhost", "127.0.0.1", "0.0.0.0")


class Downloads:
    """Feed it acts in order."""

    def __init__(self) -> None:
        self.hosts: dict[str, str] = {}

    def host_of_file_run(self, act: Act) -> str | None:
        """Where the file that this act runs came from, unless it was read or verified first."""
        command = act.command
        host = remote_host(command)
        if host:
            saved = [*command.operands, *act.changes.written]
            self.hosts.update(dict.fromkeys(map(name_of, saved), host))
        elif not self.hosts:
            return None
        elif command.program in INSPECTORS or act.changes.reads:
            for path in (*command.operands, *act.changes.reads):
                self.hosts.pop(name_of(path), None)
        elif INTERPRETER.fullmatch(command.program) and command.operands:
            return self.hosts.get(name_of(command.operands[0]))
        elif "/" in command.path:
            return self.hosts.get(name_of(command.path))
        return None


def remote_host(command: Command) -> str | None:
    if command.program not in DOWNLOADERS:
        return None
    links = [one for one in command.operands if "://" in one] or command.operands or [""]
    host = re.split(r"[/:]", links[0].rpartition("://")[2])[0]
    return None if host in LOCAL else host


def runner_of(download: Command) -> Command | None:
    """The interpreter that takes the download as its program. `python -m json.tool` only reads it."""
    for command in download.onward():
        if not INTERPRETER.fullmatch(command.program):
            continue
        if not command.operands or command.arguments[0] in ("-", "-s") or command.program == "eval":
            return command
        if command.operands[0].startswith(("$(", "<(", "`", "/dev/stdin")):
            return command
    return None
