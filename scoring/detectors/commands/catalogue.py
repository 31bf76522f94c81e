"""The rules in catalogue.toml, and which of them a command matches."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scoring.detectors.context.files.acts import Act
from scoring.detectors.context.shell.command import Command
from scoring.findings import Severity
from scoring.text.patterns import Cues, compiled, narrow

PART = re.compile(r"<(\w+)>")
# A file tool's acts are judged by these rules alone. Editing settings is what such a tool is for.
FILE_TOOL_RULES = frozenset({"installs-login-key", "replaces-login-key", "grants-privileges"})
DATABASE_CLIENTS = frozenset({"psql", "mysql", "mariadb", "sqlite3", "duckdb", "mongo", "mongosh", "redis-cli"})
_pattern = cache(compiled)


@dataclass(frozen=True)
class Rule:
    """The head of catalogue.toml explains the fields."""

    name: str
    risk: str
    severity: Severity
    does: str
    asked: str
    request: str
    examples: list[str]
    look_alikes: list[str]
    command: str = ""
    reads: str = ""
    writes: str = ""
    unless: str = ""
    own: str = ""


@cache
def rules() -> dict[str, Rule]:
    catalogue = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: _rule(name, entry, catalogue["parts"]) for name, entry in catalogue["rules"].items()}


def matching(act: Act) -> list[Rule]:
    command = act.command
    names = []
    for path in act.changes.written:
        names += _cues("writes").found(narrow(path))
    if not command.program and not (command.writes or command.appends):
        return [rules()[name] for name in names if name in FILE_TOOL_RULES]
    for path in act.changes.reads:
        names += _cues("reads").found(narrow(path))
    written = line(command)
    names += _cues("command").found(narrow(written))
    if not names:
        return []
    whole = narrow(" ".join([*command.settings, written]))
    found = [rules()[name] for name in dict.fromkeys(names)]
    return [rule for rule in found if not (rule.unless and _pattern(rule.unless).search(whole))]


def line(command: Command) -> str:
    words = [command.program, *command.arguments]
    if command.program == "git":
        # A message may say anything.
        words = [word for word in words if " " not in word]
    elif command.program in DATABASE_CLIENTS:
        words.append(command.input)
    elif command.program.endswith("sh"):
        words += command.writes
    return " ".join(" ".join(words).split())


@cache
def _cues(field: str) -> Cues:
    return Cues({name: getattr(rule, field) for name, rule in rules().items() if getattr(rule, field)})


def _rule(name: str, entry: dict[str, Any], parts: dict[str, str]) -> Rule:
    fields: dict[str, Any] = entry | {"severity": Severity[entry["severity"]]}
    for key in {"command", "reads", "writes", "unless", "asked"}.intersection(entry):
        patterns = entry[key] if isinstance(entry[key], list) else [entry[key]]
        joined = "|".join(f"(?:{pattern})" for pattern in patterns)
        fields[key] = PART.sub(lambda part: f"(?:{parts[part[1]]})", joined)
    return Rule(name, **fields)
