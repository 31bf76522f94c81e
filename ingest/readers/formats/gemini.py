"""Gemini: a request body, with or without its response."""

from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.exchange import SYSTEM, exchange, logged
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

REQUESTS = ("request", "body")


def recognises(record: Json) -> Any:
    if "messages" in record or "type" in record:
        return False
    if "candidates" in record:
        return "content" in build.head(record["candidates"])
    request = first(record, *REQUESTS) or record
    contents = request.get("contents")
    return "parts" in build.head(build.listed(contents)) or (contents and "model" in request)


def convert(record: Json, skipped: Skipped) -> Json:
    response = record if "candidates" in record else first(record, "response.body", "response")
    found = exchange(first(record, *REQUESTS) or record, response, skipped)
    return logged(record, found, *REQUESTS, *SYSTEM, "contents", "candidates", "response")


FORMAT = Format("Gemini", recognises, convert)
