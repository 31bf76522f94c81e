"""OpenTelemetry spans under the GenAI conventions, OpenInference, and the attributes that came before them."""

import re
from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import tracing
from ingest.readers.conversation.activity import ModelCall, ToolRun, assemble
from ingest.readers.conversation.exchange import Exchange
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Log, Skipped
from ingest.readers.formats import spans
from ingest.readers.formats.spans import Attributes
from ingest.text import parse_json, spelled
from ingest.trace import Json

# The Collector can write all its signals to one file.
EXPORTS = {"resourceSpans", "resourceLogs", "resourceMetrics"}
KIND = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "langfuse.observation.type")
TOOL_KINDS = ("tool", "execute_tool")
AGENT_KINDS = ("agent", "invoke_agent")
MODEL_KINDS = ("llm", "chat", "generate_content", "text_completion", "generation", "call_llm")
WORKFLOW_KINDS = ("chain", "workflow", "invoke_workflow", "task", "create_agent", "embeddings")
INPUT = ("input.value", "traceloop.entity.input", "langfuse.observation.input")
OUTPUT = ("output.value", "traceloop.entity.output", "langfuse.observation.output", "gen_ai.output")
MODEL = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id")
TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
CALL_ID = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.args", "gen_ai.tool.input"),
    *("gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "tool_arguments", *INPUT),
)
RESULT = (
    *("gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output"),
    *("gcp.vertex.agent.tool_response", "ai.toolCall.result", "tool_response", *OUTPUT),
)
DETAILS = ("gen_ai.client.inference.operation.details", "gen_ai.content.")
TOKENS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
)
COST = ("gen_ai.usage.cost", "llm.cost.total", "operation.cost")
CAPTURE_ADVICE = (
    "These spans hold no message text. Where the agent runs, set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT "
    "to SPAN_ONLY (true in older instrumentations), or leave OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS "
    "unset. If the text goes out as log records, export the logs to the same place."
)


def recognises(entry: Json) -> bool:
    return not EXPORTS.isdisjoint(entry) or any(spans.find(entry))


def split(entry: Json) -> Iterator[tuple[str, Json]]:
    return ((spans.trace_id(span), span) for span in spans.find(entry) if spans.is_wanted(span))


def convert(found: list[Json], skipped: Skipped) -> Json:
    distinct = {spans.span_id(each): each for each in found if not spans.is_log_record(each)}
    records = {spelled(each): each for each in found if spans.is_log_record(each)}
    skipped["spans sent twice"] += len(found) - len(distinct) - len(records)
    ordered = spans.with_log_records(list(distinct.values()), list(records.values()))
    # Sorted, so that the order of arrival changes nothing.
    ordered.sort(key=lambda span: (spans.times(span), spans.span_id(span)))
    nodes = {spans.span_id(span): _node(span, skipped) for span in ordered}
    about: Json = {}
    for span in ordered:
        if nodes[spans.span_id(span)].step:
            values = Attributes(span.get("resource") or {}).values | Attributes(span).values
            about = build.only(values, "service.name", "session.id", "gen_ai.conversation.id") | about
    steps = tracing.steps(nodes, skipped)
    about |= tracing.totals(nodes, steps)
    trace = assemble(steps, skipped, own_calls_only=True, id=spans.trace_id(found[0]), metadata=about)
    if tracing.lack_content(steps):
        trace["messages"].append(build.unread("spans without content", CAPTURE_ADVICE))
    return trace


def lack_content(found: list[Json]) -> bool:
    """Whether these spans record model calls or tool runs, and nothing of what was said in them."""
    nodes = (_node(span, Skipped()) for span in found)
    return tracing.lack_content(node.step for node in nodes if node.step)


def _node(span: Json, skipped: Skipped) -> tracing.Node:
    attributes, name = Attributes(span), str(first(span, "name", "operationName") or "")
    for event, details in spans.events(span):
        if event.startswith(DETAILS) or details.get("gen_ai.input.messages", "gen_ai.output.messages"):
            attributes.values |= details.values
    kind = str(attributes.get(*KIND) or span.get("span_kind") or "").lower()
    node = tracing.Node(spans.parent_id(span), *spans.times(span), spans.error(span, attributes))
    names_a_tool = kind not in (*AGENT_KINDS, *MODEL_KINDS, *WORKFLOW_KINDS) and attributes.get(*TOOL_NAME[:3])
    if kind in TOOL_KINDS or names_a_tool or attributes.get("gen_ai.operation.name") in TOOL_KINDS:
        # Google's ADK adds a span that repeats a turn's parallel runs.
        if "(merged" not in name:
            node.step = _tool_run(span, attributes, name, skipped)
    elif kind in AGENT_KINDS:
        node.agent = str(attributes.get("gen_ai.agent.name", "agent.name") or name.removeprefix("invoke_agent "))
        node.summary = _exchange(span, attributes, Skipped(), plain=True)
    elif kind in MODEL_KINDS or not (kind in WORKFLOW_KINDS or attributes.get("openinference.span.kind")):
        found = _exchange(span, attributes, skipped, plain=kind in MODEL_KINDS)
        if found.sent or found.received or kind in MODEL_KINDS:
            node.step = ModelCall(found)
            node.tokens = summary.added(_number(attributes.get(*names)) for names in TOKENS)
            node.cost = _number(attributes.get(*COST))
    return node


def _number(value: Any) -> float | None:
    return summary.amount(parse_json(value) if isinstance(value, str) else value)


def _tool_run(span: Json, attributes: Attributes, name: str, skipped: Skipped) -> ToolRun:
    events = dict(spans.events(span))
    arguments, output = attributes.get(*ARGUMENTS), attributes.get(*RESULT)
    if arguments is None and "gen_ai.tool.message" in events:
        arguments = events["gen_ai.tool.message"].get("content")
    if output is None and "gen_ai.choice" in events:
        output = events["gen_ai.choice"].get("message")
    if arguments is None and output is None:
        told = _exchange(span, attributes, skipped, plain=False)
        arguments = first(build.head(build.head(told.sent).get("tool_calls")), "function.arguments")
        output = build.head(told.received).get("content")
    if name.startswith("handoff to "):
        # The Agents SDK offers the model each handoff as a tool of this name.
        name = re.sub(r"\W", "_", name.replace("handoff", "transfer", 1)).lower()
    name = attributes.get(*TOOL_NAME) or name.removeprefix("execute_tool ")
    return tracing.tool_run(name, arguments, output, attributes.get(*CALL_ID), skipped)


def _exchange(span: Json, attributes: Attributes, skipped: Skipped, *, plain: bool) -> Exchange:
    """With `plain`, the span's general input and output stand in for messages that it lacks."""
    told, chosen = _event_messages(span, attributes)
    sent = (
        [_genai(each) for each in attributes.listing("gen_ai.input.messages")]
        or [_openinference(each) for each in attributes.listing("llm.input_messages")]
        or told
        or _whole(attributes.listing("gen_ai.prompt"))
        or attributes.get("ai.prompt.messages", "gcp.vertex.agent.llm_request", *(INPUT if plain else ()))
    )
    vercel = build.filled(
        content=attributes.get("ai.response.text"), tool_calls=attributes.get("ai.response.toolCalls")
    )
    received = (
        [_genai(each) for each in attributes.listing("gen_ai.output.messages")]
        or [_openinference(each) for each in attributes.listing("llm.output_messages")]
        or chosen
        or _whole([_as_reply(each) for each in attributes.listing("gen_ai.completion")])
        or vercel
        or attributes.get("gcp.vertex.agent.llm_response", *(OUTPUT if plain else ()))
    )
    if system := build.decoded(attributes.get("gen_ai.system_instructions")):
        sent = {"system": system, "messages": sent}
    found = tracing.traced_exchange(sent, received, skipped)
    offered = [first(_unwrapped(each, "tool"), "json_schema") for each in attributes.listing("llm.tools")]
    for name in ("gen_ai.tool.definitions", "llm.request.functions", "ai.prompt.tools"):
        offered += attributes.listing(name)
    found.tools = definitions(offered) or found.tools
    found.model = attributes.get(*MODEL) or found.model
    return found


def _whole(items: list[Any]) -> Any:
    """An attribute that held a whole request or response, and not a list of messages."""
    return items[0] if len(items) == 1 else items


def _as_reply(item: Any) -> Any:
    return {"role": "assistant"} | item if first(item, "content", "tool_calls", "finish_reason") else item


def _genai(message: Any) -> Any:
    if not isinstance(first(message, "parts"), list):
        return message
    return message | {"parts": [_genai_part(part) for part in message["parts"]]}


def _genai_part(part: Any) -> Any:
    """A provider's own tool has its arguments, or its response, under a key that repeats the part's type."""
    match part:
        case {"type": "server_tool_call", "server_tool_call": dict(details)}:
            return {"arguments": build.without(details, "type")} | part
        case {"type": "server_tool_call_response", "server_tool_call_response": dict(details)}:
            return {"response": build.without(details, "type")} | part
    return part


def _openinference(item: Any) -> Any:
    if not isinstance(message := _unwrapped(item, "message"), dict):
        return item
    blocks = [_unwrapped(each, "message_content") for each in build.listed(message.get("contents"))]
    calls = [_unwrapped(each, "tool_call") for each in build.listed(build.decoded(message.get("tool_calls")))]
    if name := message.get("function_call_name"):
        calls = calls or [{"name": name, "arguments": message.get("function_call_arguments_json")}]
    content = [block for block in blocks if not calls or first(block, "type") != "tool_use"] or message.get("content")
    return {"role": None} | message | {"content": content, "contents": None, "tool_calls": calls}


def _unwrapped(item: Any, key: str) -> Any:
    """Phoenix's tables leave the keys of a list's items flat."""
    return spans.nested(item).get(key) or item if isinstance(item, dict) else item


def _event_messages(span: Json, attributes: Attributes) -> tuple[list[Json], list[Json]]:
    """Earlier conventions wrote each message as an event, and some tracers put those events in an attribute."""
    events = [(name, details.values) for name, details in spans.events(span)]
    listed = (each for each in attributes.listing("events") if isinstance(each, dict))
    events += [(str(each.get("event") or each.get("event.name")), each) for each in listed]
    sent, received = [], []
    for name, values in events:
        body = build.decoded(values.get("gen_ai.event.content")) or values
        body = body if isinstance(body, dict) else {"content": body, "message": body}
        if first(body, "content.parts") is not None:  # Google's tracers write a whole Gemini message
            body = build.without(body, "content") | body["content"] | {"message": body["content"]}
        if name == "gen_ai.choice":
            reply = build.decoded(body.get("message"))
            received.append({"role": "assistant"} | (reply if isinstance(reply, dict) else {"content": reply}))
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            content = build.decoded(body.get("content"))
            said = {"content": content if isinstance(content, list) else body.get("content")}
            sent.append({"role": name.split(".")[1], "tool_call_id": body.get("id")} | body | said)
    return sent, received


LOG = Log("OpenTelemetry", recognises, convert, split, run=lambda found: spans.trace_id(found[0]))
