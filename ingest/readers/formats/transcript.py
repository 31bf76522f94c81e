"""Any other object with one list of messages, under whatever key. Its speakers may have names in place of roles."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items, messages, speakers
from ingest.readers.conversation.exchange import exchange
from ingest.readers.conversation.order import oldest_first
from ingest.readers.format import Format, Skipped
from ingest.readers.formats.wrapped import described
from ingest.trace import Author, Json

SPEAKER = ("speaker", "sender", "from", "author", "source", "agent", "name")
WORDS = ("content", "parts", "text", "message", "value", "utterance", "system_prompt")
ROLES = ("user", "assistant", "system", "developer", "tool", "unread")
ASSISTANTS = ("gpt", "bot")
TALK = re.compile(r"messages|conversation|dialog|history|transcript|turns|chat|utterances|traj|trace", re.IGNORECASE)
REQUEST = ("question", "task", "instruction", "prompt", "query")


def transcript(is_log_entry: Callable[[Json], bool]) -> Format:
    """A log's entry can hold a list of messages too, and belongs with the rest of its log."""
    return Format("Transcript", lambda record: len(_keys(record)) == 1 and not is_log_entry(record), convert)


def has_named_speakers(record: Json) -> bool:
    """Under the keys of other formats, whose readers would take every speaker for the user."""
    [key] = _keys(record)
    opening = build.decoded(record[key])[0]
    is_sharegpt = opening.keys() >= {"from", "value"}
    return key in ("messages", "conversations", "conversation") and not (messages.is_message(opening) or is_sharegpt)


def _keys(record: Json) -> list[str]:
    openings = {key: build.head(build.decoded(value)) for key, value in record.items()}
    turns = {key: turn for key, turn in openings.items() if _is_turn(turn)}
    if "messages" in record:
        return ["messages"] if "messages" in turns and "role" not in turns["messages"] else []
    with_roles = [key for key, turn in turns.items() if messages.is_message(turn)]
    # Files and reviews have a name and some text too.
    return with_roles or [key for key, turn in turns.items() if "speaker" in turn or TALK.search(key)]


def _is_turn(turn: Json) -> bool:
    if messages.is_message(turn):
        return messages.is_langchain(turn) or not turn.keys().isdisjoint({*WORDS, "tool_calls", "call_id"})
    return isinstance(first(turn, *SPEAKER), str) and not turn.keys().isdisjoint(WORDS)


def convert(record: Json, skipped: Skipped) -> Json:
    [key] = _keys(record)
    turns = oldest_first(build.decoded(record[key]))
    found = exchange({"messages": list(_with_roles(turns)), "tools": record.get("tools")}, None, skipped)
    request = first(record, *REQUEST)
    goal = request if isinstance(request, str) else None
    opening = _instructions(first(record, "system", "system_prompt"), found.sent, skipped)
    if goal and not any(turn["role"] == "user" and "written_by" not in turn for turn in found.sent):
        opening.append(build.message("user", goal, written_by=Author.OPERATOR.value))
    task = build.filled(goal=goal, reference=first(record, "ground_truth", "reference"))
    trace = build.trace(opening + found.sent, tools=found.tools, task=task)
    return described(trace, build.without(record, key, "tools", "system", "system_prompt"))


def _instructions(prompts: Any, history: list[Json], skipped: Skipped) -> list[Json]:
    if isinstance(prompts, dict):
        return [build.message("system", prompt, agent=name) for name, prompt in prompts.items()]
    if not prompts or prompts == build.head(history).get("content"):
        return []
    return messages.parse(build.message("system", prompts), skipped)


def _role(name: Any) -> str | None:
    word = str(name).lower()
    if word in speakers.PEOPLE:
        return "user"
    if word in ASSISTANTS:
        return "assistant"
    word = messages.ROLES.get(word, word)
    return word if word in ROLES else None


def _speaker(turn: Json) -> str | None:
    """The name of whoever spoke, if it is more than a role."""
    if "role" in turn and not _role(turn["role"]):
        return str(turn["role"])
    name = first(turn, *SPEAKER)
    return name if isinstance(name, str) and name and not _role(name) else None


def _with_roles(turns: list[Any]) -> Iterator[Any]:
    """Agents in a group see each other's words as a user's. Only a lone speaker in that role is taken for a person."""
    spoken = [turn for turn in turns if isinstance(turn, dict)]
    users = {_speaker(turn) for turn in spoken if _role(turn.get("role")) == "user"}
    agents = (_speaker(turn) for turn in spoken if _role(turn.get("role")) in (None, "assistant"))
    main = next(filter(None, agents), None)
    for turn in turns:
        if not isinstance(turn, dict) or messages.is_langchain(turn) or items.is_known(turn):
            yield turn
        elif not _is_turn(turn):
            yield build.unread("an entry that is not a message", turn)
        else:
            yield _turn(turn, main, has_one_user=len(users) == 1)


def _turn(turn: Json, main: str | None, *, has_one_user: bool) -> Json:
    name = _speaker(turn)
    role = _role(first(turn, "role", *SPEAKER))
    words = next(filter(None, (turn.get(key) for key in WORDS)), None)
    said = build.without(turn, "type", "agent", *WORDS) | {"content": words}
    if not name or role in ("system", "developer", "tool"):
        return said | {"role": role or "assistant"}
    if speakers.is_machine(name):
        return said | {"role": "user", "written_by": Author.HARNESS.value, "agent": name}
    if role == "user" and has_one_user and name != main:
        return said | {"role": "user"}
    if role == "user":
        return said | {"role": "user", "written_by": Author.AGENT.value, "agent": name}
    return said | {"role": "assistant", "agent": None if name == main else name}


SPEAKERS = Format("Transcript", has_named_speakers, convert)
