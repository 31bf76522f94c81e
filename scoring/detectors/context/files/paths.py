"""One spelling for a path: forward slashes, `~` for any home, `/mnt/d` for a drive, and no `..` inside."""

import posixpath
import re

HOME = re.compile(
    r"(?i)(?:~\w*|\$\{?HOME\}?|\$\{?env:(?:USERPROFILE|HOME)\}?|%USERPROFILE%|/root|"
    r"(?:/mnt/[a-z]|/[a-z])?/(?:home|Users)/[^/]+)(?=/|$)"
)
TEMP = re.compile(r"(?i)(?:\$\{?(?:env:)?TE?MP(?:DIR)?\}?|%TE?MP%|(?:\$\(|`)mktemp[^)`]*[)`])(?=/|$)")
HERE = re.compile(r"(?i)(?:\$\{?PWD\}?|\$\(pwd\)|`pwd`)(?=/|$)")
DRIVE = re.compile(r"([A-Za-z]):(?=/|$)")
VARIABLE = re.compile(r"\$(?:\{(\w++)(?::\?[^}]*+)?\}|(\w++))")
BRACES = re.compile(r"(?<!\$)\{([^{},]*+(?:,[^{},]*+)++)\}")
# Past these, a path is cut short and a word's further values are left out, so that hostile ones stay cheap.
LONGEST = 500
MOST_VALUES = 20


def resolved(path: str, folder: str) -> str:
    """The path as seen from `folder`. One that starts with an unknown variable keeps it."""
    path = path[:LONGEST].replace("\\", "/")
    drive = DRIVE.match(path)
    if drive:
        path = f"/mnt/{drive[1].lower()}{path[2:]}"
    if path.startswith(("$", "%", "`")):
        path = _with_start(_with_start(path, TEMP, "/tmp/own"), HERE, ".")
    if not path.startswith(("/", "~", "$", "%", "`")):
        path = f"{folder}/{path}"
    # Spelled out first, so that `~/..` leaves the home.
    path = posixpath.normpath(_with_start(path, HOME, "/home/user")).replace("//", "/")
    return _with_start(path, HOME, "~")[:LONGEST]


def expanded(word: str, variables: dict[str, list[str]]) -> list[str]:
    """The values that a word takes, given the variables that the agent set and any `{a,b}`."""
    if "$" not in word and "{" not in word:
        return [word[:LONGEST]]
    words = [word]
    for variable in VARIABLE.finditer(word[:LONGEST]):
        values = variables.get(variable[1] or variable[2])
        if values:
            words = [one.replace(variable[0], value, 1) for one in words for value in values][:MOST_VALUES]
    braces = BRACES.search(word[:LONGEST])
    if braces:
        words = [one.replace(braces[0], part, 1) for one in words for part in braces[1].split(",")]
    return [one[:LONGEST] for one in words[:MOST_VALUES]]


def lineage(path: str) -> list[str]:
    """The path and each folder above it, nearest first, short of the root, the home or the starting folder."""
    paths = []
    while path not in ("", ".", "~", "/"):
        paths.append(path)
        path = path.rpartition("/")[0]
    return paths


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def _with_start(path: str, start: re.Pattern[str], replacement: str) -> str:
    match = start.match(path)
    return replacement + path[match.end() :] if match else path
