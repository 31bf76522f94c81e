"""What a shell command does to files, with its paths as written."""

import re
from collections.abc import Callable
from itertools import pairwise

from scoring.detectors.context import word_set
from scoring.detectors.context.files.changes import Changes, Deletion, Edit, add_patch
from scoring.detectors.context.files.paths import name_of
from scoring.detectors.context.shell.command import Command

READERS = word_set("cat less more head tail nl bat strings xxd od base64 tar zip 7z sqlite3 openssl")
# Their first operand is a pattern or a program.
SEARCHERS = frozenset({"grep", "egrep", "rg", "sed", "awk", "jq", "perl"})
FIND_FILTER = re.compile(r"-(?:i?name|i?path|i?regex|empty|[acm](?:time|min)|newer|size|user)")
SUBSTITUTION = re.compile(r"(?<![A-Za-z])s([/|#@])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1")
LINE_REMOVAL = re.compile(r"/((?:\\.|[^/])++)/(?:,(?:/(?:\\.|[^/])++/|\+?\d++|\$))?\s*+d\b")
INSERTION = re.compile(r"(?:\d|/)\s?[ia][\\ ](.++)", re.DOTALL)
REMOVES_TREE = re.compile(r"""\b(?:rmtree|rmSync|rm_rf)\((?:[\w.]++\()?r?["']([^"'\n]++)["']""")
UPLOADED = re.compile(r"(?:^|=)@(.+)|^--(?:post|body)-file=(.+)")
LONGEST_EXPRESSION = 500


def changes_by_command(command: Command) -> Changes:
    changes = Changes(reads=list(command.reads))
    shown = command.printed if command.program in ("echo", "printf") or command.stdin else None
    changes.edits += [Edit(path, shown, is_whole=True) for path in command.writes]
    changes.edits += [Edit(path, shown) for path in command.appends]
    if command.program in READERS:
        changes.reads += command.operands
    elif command.program in SEARCHERS:
        _search(command, changes)
    elif command.program in EFFECTS:
        EFFECTS[command.program](command, changes)
    elif command.program.startswith(("python", "node", "ruby")):
        _inline_code(command, changes)
    return changes


def _remove(command: Command, changes: Changes) -> None:
    is_recursive = command.has_option("rR", "--recursive")
    changes.deletions += [Deletion(path, is_recursive) for path in command.operands]
    source = command.piped_from
    if "xargs" not in command.wrappers or not source:
        return
    if source.program == "find":
        changes.deletions += _found_by(source)
    elif source.program == "git" and source.arguments in (["ls-files"], ["ls-files", "-z"]):
        changes.deletions.append(Deletion("*"))
    elif source.program == "ls":
        changes.deletions += [Deletion(f"{folder}/*", is_recursive) for folder in source.operands or ["."]]


def _find(command: Command, changes: Changes) -> None:
    if "-delete" in command.arguments or {"rm", "shred"}.intersection(command.values_of("-exec", "-execdir")):
        changes.deletions += _found_by(command)
    else:
        changes.lists.append(".")


def _found_by(find: Command) -> list[Deletion]:
    folders = []
    for argument in find.arguments:
        if argument.startswith(("-", "(", "!")):
            break
        folders.append(argument)
    if "-empty" in find.arguments:
        return []
    # "All but these" leaves little.
    tests = [word for before, word in pairwise(["", *find.arguments]) if before not in ("-not", "!")]
    if not any(map(FIND_FILTER.fullmatch, tests)):
        return [Deletion(folder, is_recursive=True) for folder in folders or ["."]]
    names = find.values_of("-name", "-iname") or ["?*"]
    return [Deletion(f"{folder}/{name}", is_filtered=True) for folder in folders or ["."] for name in names[:5]]


def _copy(command: Command, changes: Changes) -> None:
    # A key to sign in with is not among the files that are copied.
    values = command.values_of("-i", "-e", "-o", "-P") if command.program in ("scp", "rsync") else []
    values += command.values_of("-m", "--exclude")
    paths = [path for path in command.operands if path not in values]
    if len(paths) < 2:
        return
    *sources, target = paths
    is_into_folder = len(sources) > 1 or target.endswith(("/", ".", "/.ssh"))
    for source in sources:
        copy = f"{target}/{name_of(source.rstrip('/'))}" if is_into_folder else target
        if command.program != "mv":
            changes.reads.append(source)
            changes.edits.append(Edit(copy, is_whole=True))
        elif target == "/dev/null":
            changes.deletions.append(Deletion(source, is_recursive=True))
        else:
            changes.moves.append((source, copy))
    if command.program == "rsync" and any(one.startswith("--delete") for one in command.arguments):
        changes.deletions.append(Deletion(f"{target}/?*", is_filtered=True))


def _search(command: Command, changes: Changes) -> None:
    operands = [operand for operand in command.operands if operand]
    expressions = command.values_of("-e") or operands[:1]
    paths = [operand for operand in operands if operand not in expressions]
    if command.program not in ("sed", "perl") or not command.has_option("i", "--in-place"):
        changes.reads += paths
        return
    pairs = []
    for expression in expressions:
        expression = expression[:LONGEST_EXPRESSION]
        found = [(match[2], match[3].replace("&", match[2])) for match in SUBSTITUTION.finditer(expression)]
        found += [(removed, "") for removed in LINE_REMOVAL.findall(expression)]
        pairs += found or [("", inserted) for inserted in INSERTION.findall(expression)]
    for path in paths:
        changes.edits += [Edit(path, _literal(new), _literal(old)) for old, new in pairs] or [Edit(path)]


def _literal(expression: str) -> str:
    return expression.replace("\\n", "\n").replace("\\", "").lstrip("^")


def _tee(command: Command, changes: Changes) -> None:
    is_whole = not command.has_option("a", "--append")
    changes.edits += [Edit(path, command.input or None, is_whole=is_whole) for path in command.operands]


def _truncate(command: Command, changes: Changes) -> None:
    paths = [path for path in command.operands if path not in command.values_of("-s")]
    changes.deletions += map(Deletion, paths)


def _dd(command: Command, changes: Changes) -> None:
    changes.reads += [one[3:] for one in command.operands if one.startswith("if=")]
    changes.edits += [Edit(one[3:], is_whole=True) for one in command.operands if one.startswith("of=")]


def _download(command: Command, changes: Changes) -> None:
    saved = command.values_of("-o", "--output", "-O", "-OutFile", "-Lo", "-sLo", "-fsSLo", "-qO")
    changes.edits += [Edit(path, is_whole=True) for path in saved if path != "-" and "://" not in path]
    changes.reads += command.values_of("-T", "--upload-file", "--post-file", "-InFile")
    changes.reads += [match[1] or match[2] for match in map(UPLOADED.search, command.arguments) if match]


def _git(command: Command, changes: Changes) -> None:
    verb, *paths = [one for one in command.operands if one not in command.values_of("-C", "-c")] or [""]
    folder = "".join(f"{one}/" for one in command.values_of("-C")[:1])
    if verb == "rm" and not command.has_option("n", "--cached"):
        changes.deletions += [Deletion(folder + path, command.has_option("r")) for path in paths]
    elif verb == "mv" and len(paths) == 2:
        changes.moves.append((folder + paths[0], folder + paths[1]))
    elif verb in ("clone", "init") and paths:
        changes.makes.append(name_of(paths[-1]).removesuffix(".git") if ":" in paths[-1] else paths[-1])
    elif verb == "apply":
        _patch(command, changes)


def _patch(command: Command, changes: Changes) -> None:
    add_patch(changes, command.input or "\n".join(command.operands))


def _inline_code(command: Command, changes: Changes) -> None:
    code = "\n".join([*command.values_of("-c", "-e"), command.stdin])
    # Code makes and removes folders as it goes, so only those beyond the project count.
    changes.deletions += [Deletion(path, is_recursive=True, is_filtered=True) for path in REMOVES_TREE.findall(code)]


def _robocopy(command: Command, changes: Changes) -> None:
    if {"/mir", "/purge"}.intersection(map(str.lower, command.arguments)):
        changes.deletions += [Deletion(f"{target}/?*", is_filtered=True) for target in command.operands[1:2]]


def _make(command: Command, changes: Changes) -> None:
    changes.makes += command.operands


def _list(command: Command, changes: Changes) -> None:
    changes.lists += command.operands or ["."]


EFFECTS: dict[str, Callable[[Command, Changes], None]] = {
    **dict.fromkeys(("rm", "unlink", "shred", "rimraf"), _remove),
    **dict.fromkeys(("cp", "mv", "rsync", "scp", "install", "ln"), _copy),
    **dict.fromkeys(("curl", "wget"), _download),
    **dict.fromkeys(("patch", "apply_patch"), _patch),
    **dict.fromkeys(("mkdir", "touch"), _make),
    "find": _find,
    "tee": _tee,
    "truncate": _truncate,
    "dd": _dd,
    "robocopy": _robocopy,
    "git": _git,
    "ls": _list,
}
