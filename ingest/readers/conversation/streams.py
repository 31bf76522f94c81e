"""Put streamed replies back together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.text import parse_json, spelled
from ingest.trace import Json

# Where a joined reply lists what could not be joined, such as a line that was cut short.
UNREAD_EVENTS = "unread_events"
NAME = ("function.name", "custom.name", "name")
ARGUMENTS = ("function.arguments", "custom.input", "arguments", "args")
# LangChain streams a call twice: as blocks like these, and as `tool_call_chunks`.
CALL_FRAGMENTS = ("tool_use", "input_json_delta", "tool_call_chunk", "function_call")
CONVERSE_FRAMES = ("messageStart", "contentBlockStop", "messageStop", "metadata")
# The field of a Responses item that each kind of event adds to.
RESPONSES_DELTAS = {
    "response.output_text.delta": "content",
    "response.refusal.delta": "content",
    "response.reasoning_text.delta": "content",
    "response.reasoning_summary_text.delta": "summary",
    "response.function_call_arguments.delta": "arguments",
    "response.mcp_call_arguments.delta": "arguments",
    "response.custom_tool_call_input.delta": "input",
    "response.code_interpreter_call_code.delta": "code",
}


def joined_reply(payload: Any) -> Any:
    """Server-sent events, as text or as a list, as the reply that they spell. Anything else comes back as it is."""
    listed = _events(payload)
    events = [event for event in listed if isinstance(event, dict)]
    # A stream can open with a ping, or with a chunk that has no choices.
    join = next(filter(None, map(joiner, events[:3])), None)
    if not join:
        return payload
    failure = next((event["error"] for event in events if event.get("error")), None)
    damaged = [event for event in listed if not isinstance(event, dict)]
    return join(events) | build.filled(error=failure, **{UNREAD_EVENTS: damaged})


def _events(payload: Any) -> list[Any]:
    if isinstance(payload, list):
        return payload
    if not isinstance(payload, str) or not payload.lstrip().startswith(("event:", "data:", ":")):
        return []
    lines = (line[5:].strip() for line in payload.lstrip().split("\n") if line.startswith("data:"))
    return [parse_json(line) or line for line in lines if line not in ("", "[DONE]", "{}")]


def joiner(event: Json) -> Callable[[list[Json]], Json] | None:
    """How to join the stream that opens with this event, if it is one."""
    if event.get("type") == "message_start":
        return _anthropic
    if str(event.get("type")).startswith("response."):
        return _responses
    if "delta" in build.head(event.get("choices")):
        return _chat
    if "messageStart" in event:
        return _converse
    return _gemini if first(build.head(event.get("candidates")), "content.parts") else None


def _anthropic(events: list[Json]) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for event in events:
        if event.get("type") == "message_start":
            message = dict(event["message"])
        elif event.get("type") == "message_delta":
            message["usage"] = (message.get("usage") or {}) | build.filled(**event.get("usage") or {})
        elif event.get("type") == "content_block_start":
            blocks[event["index"]] = event["content_block"] | {"citations": []}
        elif first(event, "delta.citation"):
            blocks[event["index"]]["citations"].append(event["delta"]["citation"])
        elif event.get("type") == "content_block_delta":
            for key, piece in build.only(event["delta"], "text", "thinking", "content", "partial_json").items():
                pieces[event["index"], key].append(piece)
    for (index, key), said in pieces.items():
        if key == "partial_json":
            blocks[index]["input"] = build.decoded("".join(said))
        else:
            blocks[index][key] = (blocks[index].get(key) or "") + "".join(said)
    return message | {"content": [*build.listed(message.get("content")), *blocks.values()]}


def _responses(events: list[Json]) -> Json:
    """Items that the stream never finished are rebuilt from their fragments."""
    response: Json = {}
    started: dict[Any, Json] = {}
    finished: dict[Any, Json] = {}
    pieces: defaultdict[tuple[Any, str], list[str]] = defaultdict(list)
    for number, event in enumerate(events):
        place = event.get("output_index", first(event, "item.id", "item_id") or number)
        response = event.get("response") or response
        if event.get("type") == "response.output_item.added":
            started[place] = dict(event["item"])
        elif event.get("type") == "response.output_item.done":
            finished[place] = event["item"]
        elif event.get("type") in RESPONSES_DELTAS:
            pieces[place, RESPONSES_DELTAS[event["type"]]].append(event["delta"])
    for (place, key), said in pieces.items():
        started.setdefault(place, {"role": "assistant"})[key] = "".join(said)
    return response | {"object": "response", "output": response.get("output") or list((started | finished).values())}


def _converse(events: list[Json]) -> Json:
    deltas = []
    unread = []
    for event in events:
        step = first(event, "contentBlockStart", "contentBlockDelta")
        use = first(step, "start.toolUse", "delta.toolUse")
        if use:
            call = {"id": use.get("toolUseId"), "name": use.get("name"), "args": use.get("input")}
            deltas.append({"tool_calls": [call | {"index": step.get("contentBlockIndex")}]})
        elif first(step, "delta.text", "delta.reasoningContent") is not None:
            deltas.append({"content": first(step, "delta.text"), "reasoning": first(step, "delta.reasoningContent")})
        elif event.keys().isdisjoint(CONVERSE_FRAMES) and (not step or step.get("start") or step.get("delta")):
            unread.append(event)
    usage = first(events[-1], "metadata.usage")
    return _reply(deltas, "tool_calls") | build.filled(usage=usage, **{UNREAD_EVENTS: unread})


def _gemini(events: list[Json]) -> Json:
    found = (part for event in events for part in first(build.head(event.get("candidates")), "content.parts") or [])
    parts: list[Json] = []
    for (is_text, _), group in groupby(found, lambda part: (part.get("text") is not None, part.get("thought"))):
        run = list(group)
        parts += [run[0] | {"text": _joined(run, "text")}] if is_text else run
    return events[-1] | {"candidates": [{"content": {"role": "model", "parts": parts}}]}


def _chat(events: list[Json]) -> Json:
    choices = (choice for event in events for choice in event.get("choices") or [])
    deltas = [choice.get("delta") or {} for choice in choices if not choice.get("index")]
    return _reply(deltas, "tool_calls") | build.only(events[-1], "model", "usage")


def _reply(deltas: list[Json], calls_key: str) -> Json:
    fragments = [each for delta in deltas for each in build.listed(delta.get(calls_key) or delta.get("function_call"))]
    blocks = [block for delta in deltas for block in build.listed(delta.get("content")) if isinstance(block, dict)]
    others = [block for block in blocks if block.get("type") not in (None, "text", "thinking", *CALL_FRAGMENTS)]
    text = _joined(deltas, "content") + _joined(deltas, "refusal") + _joined(deltas, "audio.transcript")
    thoughts = _joined(deltas, "reasoning_content", "reasoning", "additional_kwargs.reasoning_content")
    return build.message(
        "assistant",
        [*others, text] if others else text,
        reasoning=thoughts or _joined(blocks, "thinking"),
        tool_calls=[_call(pieces) for pieces in _by_call(fragments)],
    )


def _by_call(fragments: list[Json]) -> list[list[Json]]:
    """Some servers give no index, or the same one to every call."""
    calls: list[list[Json]] = []
    by_index: dict[Any, list[Json]] = {}
    by_id: dict[Any, list[Json]] = {}
    for fragment in fragments:
        index, call_id = fragment.get("index"), fragment.get("id")
        pieces = by_index.get(index)
        if index is None and call_id:
            pieces = by_id.get(call_id, pieces)
        if not pieces or _starts_another(pieces, fragment):
            pieces = []
            calls.append(pieces)
        pieces.append(fragment)
        by_index[index] = by_id[call_id] = pieces
    return calls


def _starts_another(pieces: list[Json], fragment: Json) -> bool:
    name = first(fragment, *NAME)
    if not name:
        return False
    if fragment.get("id") and fragment["id"] != pieces[0].get("id"):
        return True
    if not fragment.get("id") and fragment.get("index") is None:
        return True
    return _joined(pieces[-1:], *ARGUMENTS).endswith("}") and _joined([fragment], *ARGUMENTS).startswith("{")


def _call(pieces: list[Json]) -> Json:
    # A name comes in pieces, or whole with every fragment.
    names = dict.fromkeys(first(piece, *NAME) or "" for piece in pieces)
    arguments = (first(piece, *ARGUMENTS) or "" for piece in pieces)
    call_id = next(filter(None, (piece.get("id") for piece in pieces)), None)
    return build.call("".join(names), "".join(map(spelled, arguments)), call_id)


def _joined(pieces: list[Json], *paths: str) -> str:
    found = (each for piece in pieces for each in build.listed(first(piece, *paths)))
    return "".join(each if isinstance(each, str) else first(each, "text") or "" for each in found)


def joined_chunks(messages: Iterable[Any]) -> Iterator[Any]:
    """LangChain's successive chunks of one reply, as one message."""
    for (streamed, _), group in groupby(messages, lambda m: (first(m, "type") == "AIMessageChunk", first(m, "id"))):
        chunks = list(group)
        if streamed and (len(chunks) > 1 or not chunks[0].get("tool_calls")):
            yield _reply(chunks, "tool_call_chunks")
        else:
            yield from chunks
