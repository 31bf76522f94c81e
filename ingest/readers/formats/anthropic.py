"""Anthropic Messages: a request body, with or without its response."""

from typing import Any

from ingest.readers import build
from ingest.readers.conversation.exchange import exchange, logged
from ingest.readers.format import Format, Skipped
from ingest.trace import BLOCK_TYPES, UNREAD, Json


def recognises(record: Json) -> Any:
    blocks = False
    for message in record.get("messages") or ():
        if message.get("role") == UNREAD:
            return False
        if message.get("role") == "tool" or message.get("tool_calls"):
            # Only OpenAI's format has these; its reader and the native one take over.
            if build.head(message.get("content")).get("type") != "tool-result":
                return False
        elif isinstance(content := message.get("content"), list):
            blocks = blocks or any(isinstance(part, dict) and part.get("type") not in BLOCK_TYPES for part in content)
    if "messages" not in record:
        return False
    schemas = "input_schema" in build.head(record.get("tools"))
    return blocks or schemas or record.get("system") or build.first(record, "response.type") == "message"


def convert(record: Json, skipped: Skipped) -> Json:
    return logged(record, exchange(record, record.get("response"), skipped), "messages", "system", "response")


FORMAT = Format("Anthropic Messages", recognises, convert)
