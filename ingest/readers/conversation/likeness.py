"""Ways to know a call or a message again, when a tracer has recorded it more than once."""

import json
import re
from collections.abc import Hashable

from ingest.readers import build
from ingest.text import spelled
from ingest.trace import Json

# History often holds a reply with its end trimmed or added to.
REPLY_OPENING = 40
NAME_PARTS = re.compile(r"__|[ .:/]")


def _arguments(call: Json) -> str:
    return json.dumps(build.decoded(call["function"]["arguments"] or {}), sort_keys=True)


def call_keys(call: Json) -> list[Hashable]:
    """Ways to know a call again, surest first."""
    name = call["function"]["name"]
    same = ("arguments", name, _arguments(call))
    return [("id", call["id"]), same, ("name", name)] if call.get("id") else [same, ("name", name)]


def loose_names(name: str) -> list[str]:
    """A span may call `mcp__sky__get_weather` "tools/call get_weather", "Sky.getWeather" or "get_weather.tool"."""
    name = name.removesuffix(".tool")
    return ["".join(filter(str.isalnum, each)).lower() for each in (name, NAME_PARTS.split(name)[-1])]


def loose_keys(call: Json) -> list[Hashable]:
    """The last resort for a run whose name is that of no call."""
    names, arguments = loose_names(call["function"]["name"]), _arguments(call)
    return [*(("loose name", each) for each in names), *([("any name", arguments)] if arguments != "{}" else [])]


def fingerprint(message: Json) -> Hashable:
    text = "".join(spelled(message["content"] or "").split())
    return message["role"], text[:REPLY_OPENING] if message["role"] == "assistant" else text
