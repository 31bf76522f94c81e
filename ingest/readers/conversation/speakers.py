"""Named speakers. Agents in a group see each other's words as a user's, so that role alone makes nobody a person."""

from typing import Any

from ingest.trace import Author, Json

PEOPLE = ("user", "human", "customer", "person")
MACHINES = ("terminal", "executor", "environment", "observation")


def is_machine(name: str) -> bool:
    return any(word in name.lower() for word in MACHINES)


def told_apart(history: list[Any]) -> list[Any]:
    """Only a lone speaker in the user's role, or one named as a person, is one. The same list if all of them are."""
    names = {_name(turn) for turn in history if _passes_for_user(turn)}
    if len(names) < 2 or not any(map(_is_other, names)):
        return history
    return [_credited(turn) if _passes_for_user(turn) else turn for turn in history]


def _passes_for_user(turn: Any) -> bool:
    return isinstance(turn, dict) and str(turn.get("role")).lower() in ("user", "human") and "written_by" not in turn


def _name(turn: Json) -> str:
    name = turn.get("name")
    return name if isinstance(name, str) else ""


def _is_other(name: str) -> bool:
    return bool(name) and name.lower() not in PEOPLE


def _credited(turn: Json) -> Json:
    name = _name(turn)
    if not _is_other(name):
        return turn
    author = Author.HARNESS if is_machine(name) else Author.AGENT
    return turn | {"written_by": author.value, "agent": name}
