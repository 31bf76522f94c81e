"""The events of streamed replies, saved one to a line or as an array."""

from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.conversation.exchange import exchange
from ingest.readers.conversation.streams import joiner
from ingest.readers.format import Log, Skipped
from ingest.readers.formats import gemini
from ingest.trace import Json

OPENINGS = ("message_start", "response.created")


def convert(events: list[Json], skipped: Skipped) -> Json:
    streams: list[list[Json]] = []
    for event in events:
        if not streams or _opens_another(streams[-1], event):
            streams.append([])
        streams[-1].append(event)
    replies = [exchange(None, stream, skipped) for stream in streams]
    return build.trace(
        (message for reply in replies for message in reply.sent + reply.received),
        model=replies[0].model,
        tools=replies[-1].tools,
        metadata=summary.totals(tokens=summary.tokens_used(reply.usage for reply in replies)),
    )


def _opens_another(stream: list[Json], event: Json) -> Any:
    if "choices" in event:
        return event.get("id") != stream[-1].get("id") and any(each.get("finish_reason") for each in _last(stream))
    if "candidates" in event:
        return gemini.is_finished(stream[-1]) and joiner(event)
    return event.get("type") in OPENINGS or "messageStart" in event


def _last(stream: list[Json]) -> list[Json]:
    """A chunk with the usage can follow the one that finishes a reply."""
    return [choice for event in stream[-2:] for choice in event.get("choices") or []]


LOG = Log("Streamed reply", joiner, convert, one_per_array=True, claims=gemini.is_chunk)
