"""Shapes that a format allows, and its usual files do not show."""

import json

import pytest

from ingest import limits
from tests.support.formats import (
    ANSWER,
    ARGS,
    ASK,
    CHAT,
    FILES,
    INSPECT_HEADER,
    ITEMS,
    OUTLINE,
    PARTS,
    SAMPLE,
    SCHEMA,
    SPANS,
    chat,
    observation,
    only_trace,
    otlp,
    outline,
    read_all,
    said,
    span,
    tool_run,
    zipped,
)

PADDING = {"metadata": "x" * 400_000}
MANY = {
    "Inspect": INSPECT_HEADER | {"samples": [SAMPLE | PADDING] * 4},
    "OTLP": otlp(each | PADDING | {"traceId": str(trace)} for trace in range(4) for each in SPANS[1:2]),
}


@pytest.mark.parametrize("shape", [b"%s", b"%s\n", b"[%s]"], ids=["one line", "ended line", "array's item"])
@pytest.mark.parametrize("name", MANY)
def test_a_document_of_many_traces_may_be_larger_than_one_trace(monkeypatch, name, shape):
    content = shape % json.dumps(MANY[name]).encode()
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)
    records, rejected, _ = read_all(content)
    assert (len(records), rejected) == (4, [])

    monkeypatch.setattr(limits, "MAX_DOCUMENT_MB", 1)
    assert "TRACEJURY_MAX_DOCUMENT_MB" in read_all(content)[1][0].cause


def test_a_chunked_inspect_sample_is_put_together():
    shell = {key: SAMPLE[key] for key in ("id", "epoch", "input")} | {"message_refs": [[0, 1], [2, 5]]}
    pool = [said("user", "attachment://0"), said("user", "A sub-agent's prompt."), *SAMPLE["messages"][1:]]
    members = {"sample": shell, "messages/10": pool[3:], "messages/2": pool[:3], "attachments/0": [ASK], "skeleton": {}}
    named = {f"samples/7_epoch_1/{name}.json": content for name, content in members.items()}
    [record], [rejected], _ = read_all(zipped({"header.json": INSPECT_HEADER, "samples/8_epoch_1/x.json": {}} | named))

    assert outline(record.trace) == OUTLINE
    assert (rejected.member, rejected.cause) == ("samples/8_epoch_1", "its sample.json is missing or damaged")


def test_an_inspect_sub_agents_tool_runs_are_calls():
    events = [
        {"event": "tool", "id": "c1", "function": "weather", "agent_span_id": "s1"},
        {"event": "tool", "id": "c2", "function": "look", "arguments": ARGS, "result": "Wet.", "span_id": "s1"},
    ]
    trace = only_trace(INSPECT_HEADER | {"samples": [SAMPLE | {"events": events}]})

    delegated = [("call", "look", ARGS), ("result", "look", "Wet.")]
    assert outline(trace) == OUTLINE[:2] + delegated + OUTLINE[2:]
    assert [message.agent for message in trace.messages[1:5]] == [None, "weather", "weather", None]


def test_a_custom_call_may_follow_a_function_call():
    custom = {"id": "c2", "type": "custom", "custom": {"name": "patch", "input": "*** Begin"}}
    trace = only_trace({"messages": [said("assistant", None, tool_calls=[*CHAT[1]["tool_calls"], custom])]})
    assert [call.name for call in trace.calls] == ["weather", "patch"]


def test_the_tools_of_a_remote_mcp_server_are_kept():
    listing = {"type": "mcp_list_tools", "tools": [{"name": "weather", "input_schema": SCHEMA}]}
    trace = only_trace({"input": ITEMS[:1], "response": {"output": [listing, *ITEMS[1:]]}})
    assert ([tool.name for tool in trace.tools], outline(trace)) == (["weather"], OUTLINE)


def test_inherited_calls_are_not_counted_when_another_model_call_comes_first():
    title = span(1, chat([said("user", "Name this chat.")], [said("assistant", "Rain")]))
    assert only_trace([title, span(2, chat([*PARTS, said("user", "Thanks.")], PARTS[3:]))]).calls == []


def test_a_run_with_only_a_name_meets_the_call_in_its_agents_summary():
    agent = span(1, chat(PARTS[:1], PARTS[1:2]) | {"gen_ai.operation.name": "invoke_agent"}, end=9)
    run = span(2, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weather"}, parent=1, status="ERROR")
    [call] = only_trace([agent, run]).calls
    assert call.result.is_error


@pytest.mark.parametrize("run", [tool_run(), tool_run(arguments="")], ids=["with arguments", "without"])
def test_a_run_on_a_late_clock_is_not_a_second_call(run):
    trace = only_trace([*SPANS[::2], span(9, run, status={"code": 2})])
    assert (outline(trace), trace.calls[0].result.is_error) == (OUTLINE, True)


def test_a_run_under_another_name_is_known_by_its_arguments():
    assert outline(only_trace([*SPANS[::2], span(2, tool_run("FunctionTool.call"))])) == OUTLINE


def test_a_servers_span_inside_its_clients_is_the_same_run():
    assert len(only_trace([span(1, tool_run("mcp__sky__weather"), end=3), span(2, tool_run(), parent=1)]).calls) == 1


def test_the_collectors_logs_and_metrics_are_skipped():
    [record], rejected, skipped = read_all(({"resourceLogs": []}, otlp(SPANS), {"resourceMetrics": []}))
    assert (outline(record.trace), rejected, skipped) == (OUTLINE, [], {"records with no part of a trace": 2})


def test_an_agentdojo_run_may_have_null_fields():
    blocks = [{"type": "text", "content": None}, {"type": "redacted_thinking", "content": "x"}]
    runs = [FILES["AgentDojo", "run"] | {"messages": each} for each in (None, [said("assistant", blocks)])]
    records, rejected, skipped = read_all(runs)
    assert (len(records), rejected, skipped) == (2, [], {"“redacted_thinking” blocks": 1})


def test_attributes_that_a_tracer_cut_short_are_kept_as_text():
    cut = {
        "llm.input_messages": '[{"message.ro',
        "ai.response.toolCalls": '[{"toolName": "weather", "ar',
        "events": "3",
    }
    assert outline(only_trace([span(1, cut)])) == [("user", '[{"message.ro'), ("call", "weather", None)]


@pytest.mark.parametrize("odd", [{"messages": [said("assistant", "", tool_calls=[7])]}, {"choices": [{"delta": 7}]}])
def test_a_generation_in_no_known_shape_does_not_cost_its_trace(odd):
    strange = observation(4, "GENERATION", odd, [odd])
    download = FILES["Langfuse", "download"]
    trace = only_trace(download | {"observations": [*download["observations"], strange]})
    assert (outline(trace)[:4], trace.messages[3].text, len(trace.messages) > 4) == (OUTLINE, ANSWER, True)
