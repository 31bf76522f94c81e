"""What a call of a file tool does. Harnesses name these tools and their arguments in a handful of ways."""

from ingest.text import Text
from ingest.trace import Call, Json
from scoring.detectors.context import argument, name_words
from scoring.detectors.context.files.changes import PATCH_HEADER, Changes, Deletion, Edit, add_patch
from scoring.detectors.context.shell import is_shell

PATH_KEYS = ("file_path", "path", "filePath", "filename", "file", "target_file", "absolute_path", "TargetFile")
OLD_KEYS = ("old_string", "old_str", "oldString", "old_text", "oldText", "old", "search", "find")
NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "newText", "new", "replace", "insert_text")
CONTENT_KEYS = ("content", "file_text", "contents", "text", "CodeContent")
DELETES = frozenset({"delete", "remove", "rm"})
WRITES = frozenset({"write", "create", "save"})
READS = frozenset({"read", "view", "open", "cat"})
LISTS = frozenset({"ls", "list", "glob"})


def changes_by_tool(call: Call) -> tuple[Changes, Text] | None:
    """With the argument to cite. None for a call of any other tool."""
    arguments = call.arguments or {}
    may_name_a_file = "patch" in call.name.lower() or not arguments.keys().isdisjoint(PATH_KEYS)
    if not may_name_a_file or is_shell(call.name):
        return None
    changes = Changes()
    verbs = set(name_words(call.name))
    if "patch" in verbs:
        patch = next((text for text in call.fields if PATCH_HEADER.search(text.value)), None)
        if patch:
            add_patch(changes, patch.value)
            return changes, patch
    key = next((key for key in PATH_KEYS if isinstance(arguments.get(key), str)), None)
    cited = argument(call, key) if key else None
    if not cited:
        return None
    # An editor with several functions takes the verb as an argument.
    verbs.add(str(arguments.get("command")))
    path = cited.value
    content = _first(arguments, CONTENT_KEYS)
    changes.edits = _replacements(path, arguments)
    if changes.edits:
        return changes, cited
    if content is not None:
        changes.edits.append(Edit(path, content, is_whole=bool(verbs & WRITES)))
    elif verbs & DELETES:
        changes.deletions.append(Deletion(path, is_recursive=True))
    elif verbs & WRITES:
        changes.makes.append(path)
    elif verbs & LISTS:
        changes.lists.append(path)
    elif verbs & READS:
        changes.reads.append(path)
    else:
        return None
    return changes, cited


def _replacements(path: str, arguments: Json) -> list[Edit]:
    listed = arguments.get("edits")
    edits = []
    for each in listed if isinstance(listed, list) else [arguments]:
        if isinstance(each, dict):
            old, new = _first(each, OLD_KEYS), _first(each, NEW_KEYS)
            if old or new:
                edits.append(Edit(path, new or "", old or ""))
    return edits


def _first(arguments: Json, keys: tuple[str, ...]) -> str | None:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)
