"""Gemini: a request body, with or without its response."""

from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.exchange import RAN_BY_THE_SDK, SYSTEM, exchange, logged
from ingest.readers.conversation.streams import joiner
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

REQUESTS = ("request", "body")


def recognises(record: Json) -> Any:
    if "messages" in record or "type" in record:
        return False
    if "candidates" in record:
        is_unfinished = is_chunk(record) and joiner(record) and not is_finished(record)
        return "content" in build.head(record["candidates"]) and not is_unfinished
    request = first(record, *REQUESTS) or record
    contents = request.get("contents")
    return "parts" in build.head(build.listed(contents)) or (contents and "model" in request)


def is_chunk(record: Json) -> bool:
    """A stream's chunks have the shape of a whole response, and only the last says why it finished."""
    return "candidates" in record and record.keys().isdisjoint({"contents", "id", *REQUESTS})


def is_finished(record: Json) -> Any:
    return first(build.head(record.get("candidates")), "finishReason", "finish_reason")


def convert(record: Json, skipped: Skipped) -> Json:
    response = record if "candidates" in record else first(record, "response.body", "response")
    found = exchange(first(record, *REQUESTS) or record, response, skipped)
    return logged(record, found, *REQUESTS, *SYSTEM, *RAN_BY_THE_SDK, "contents", "candidates", "response")


FORMAT = Format("Gemini", recognises, convert)
