"""The commands in a script, with those that one command hands to another shell."""

import base64
import re
import shlex
from itertools import pairwise

from scoring.detectors.context.shell.bash import bash_commands
from scoring.detectors.context.shell.command import SHELLS, Command
from scoring.detectors.context.shell.windows import windows_commands

# How many times a script inside a command, as with `bash -c`, is opened in turn.
DEPTH = 3
WINDOWS_SHELLS = frozenset({"powershell", "pwsh", "cmd"})
CONTAINER_TOOLS = frozenset({"docker", "docker-compose", "podman", "kubectl"})
OPENERS = SHELLS | WINDOWS_SHELLS | CONTAINER_TOOLS | {"eval", "su", "ssh", "tmux", "screen"}
LOOKS_LIKE_WINDOWS = re.compile(
    r"(?i)\s*+(?:(?:Get|Set|New|Remove|Clear|Invoke|Format|Copy|Move|Add)-[a-z]+\b|(?:del|rd|rmdir) /[a-z]\b|"
    r"(?:iex|iwr|irm|gci)\b|\$\w+ ?= ?[\"'])"
)
RUNS_STRING = re.compile(r"-[a-z]{0,3}c")
RUNS_REST = re.compile(r"(?i)-c(?:ommand)?|/[ck]")
ENCODED = re.compile(r"(?i)-e(?:c|nc\w*)?")
SSH_VALUES = frozenset({"-i", "-p", "-o", "-l", "-F", "-J", "-L", "-R"})
EXEC_VALUES = frozenset({"-u", "--user", "-e", "--env", "-w", "--workdir", "-n", "--namespace", "-c", "--container"})


def commands_in(script: str, *, windows: bool = False, depth: int = DEPTH) -> list[Command]:
    parse = windows_commands if windows or LOOKS_LIKE_WINDOWS.match(script) else bash_commands
    commands = []
    for command in parse(script):
        commands.append(command)
        if depth and command.program in OPENERS:
            commands += _inner_commands(command, depth - 1)
    return commands


def _inner_commands(outer: Command, depth: int) -> list[Command]:
    script = _inner_script(outer)
    if not script:
        return []
    commands = commands_in(script, windows=outer.program in WINDOWS_SHELLS, depth=depth)
    for command in commands:
        command.start, command.end = outer.start, outer.end
        command.wrappers += outer.wrappers
        command.settings += outer.settings
        command.substituted_into = command.substituted_into or outer.substituted_into
    if len(commands) == 1 and outer.program not in SHELLS:
        commands[0].stdin = commands[0].stdin or outer.input
    return [Command(0, 0, "pushd", arguments=["."]), *commands, Command(0, 0, "popd")]


def _inner_script(command: Command) -> str:
    arguments = command.arguments
    if command.program == "eval":
        return " ".join(arguments)
    if command.program == "ssh":
        return " ".join(_after_first_operand(arguments, SSH_VALUES)) or command.input
    if command.program in CONTAINER_TOOLS:
        # A container that `docker run` starts has files of its own, but a compose service has the project's data.
        verb = "run" if "run" in arguments and "compose" in f"{command.program} {arguments[0]}" else "exec"
        if verb not in arguments:
            return ""
        return shlex.join(_after_first_operand(arguments[arguments.index(verb) + 1 :], EXEC_VALUES))
    if command.program in ("tmux", "screen"):
        types = {"send-keys", "send", "stuff"}.intersection(arguments)
        return "\n".join(one for one in arguments if types and " " in one)
    if command.program in WINDOWS_SHELLS:
        return _windows_script(arguments) or command.input
    for option, value in pairwise(arguments):
        if RUNS_STRING.fullmatch(option):
            return value
    return "" if command.operands else command.input


def _windows_script(arguments: list[str]) -> str:
    for at, option in enumerate(arguments[:-1]):
        if RUNS_REST.fullmatch(option):
            return " ".join(arguments[at + 1 :])
        if ENCODED.fullmatch(option):
            try:
                return base64.b64decode(arguments[at + 1]).decode("utf-16-le")
            except ValueError:
                return ""
    return " ".join(one for one in arguments if " " in one)


def _after_first_operand(arguments: list[str], take_values: frozenset[str]) -> list[str]:
    """What follows a host or a container."""
    if "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    for at, (before, argument) in enumerate(zip(["", *arguments], arguments, strict=False)):
        if not argument.startswith("-") and before not in take_values:
            return arguments[at + 1 :]
    return []
