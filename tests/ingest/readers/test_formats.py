import json

import pytest

from tests.support.formats import (
    ANSWER,
    ANTHROPIC,
    ARGS,
    ASK,
    CHAT,
    FILES,
    INSPECT_HEADER,
    ITEMS,
    MCP_FILES,
    OUTLINE,
    PARTS,
    RESULT,
    RPC,
    SAMPLE,
    SCHEMA,
    SPANS,
    chat,
    claude_lines,
    only_trace,
    openinference,
    otlp,
    outline,
    read_all,
    said,
    span,
    tool_run,
    turns,
)


@pytest.mark.parametrize("name", FILES, ids=" ".join)
def test_each_format_gives_the_same_run(name):
    [record], rejected, _ = read_all(FILES[name])

    assert (record.format, outline(record.trace), rejected) == (name[0], OUTLINE, [])
    [again], *_ = read_all((record.trace.record,))
    assert (again.format, again.trace.record) == ("native", record.trace.record)
    if record.original:
        assert only_trace(record.original).record == record.trace.record


@pytest.mark.parametrize("name", MCP_FILES)
def test_an_mcp_call_meets_its_result_in_any_wrapper(name):
    assert outline(only_trace(MCP_FILES[name])) == OUTLINE[1:3]


def test_an_mcp_session_keeps_its_tools_instructions_and_errors():
    replies = [
        {"id": 1, "result": {"serverInfo": {"name": "sky"}, "instructions": "Ask twice."}},
        {"id": 2, "result": {"tools": [{"name": "weather", "inputSchema": SCHEMA}]}},
        {"id": 0, "error": {"code": -32602, "message": "No such city"}},
    ]
    trace = only_trace((RPC[0], *({"jsonrpc": "2.0"} | reply for reply in replies)))

    assert (trace.record["tool_instructions"], trace.tools[0].definition["parameters"]) == ("Ask twice.", SCHEMA)
    assert (trace.calls[0].result.is_error, trace.calls[0].result.text) == (True, "No such city")


def test_a_native_trace_keeps_every_key():
    record = {"messages": [*CHAT, said("tool", [{"type": "row"}], odd=1)], "response": "ok", "system": "x", "input": []}
    assert only_trace((record,)).record == record


def test_anthropic_keeps_reasoning_images_errors_and_text_beside_results():
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    failed = {"type": "tool_result", "tool_use_id": "c1", "content": [image], "is_error": True}
    thoughts = [{"type": "thinking", "thinking": "Hm."}, {"type": "redacted_thinking", "data": "x"}]
    messages = [
        said("assistant", thoughts + ANTHROPIC[1]["content"]),
        said("user", [failed, {"type": "text", "text": "?"}]),
    ]
    [record], _, skipped = read_all({"system": [{"type": "text", "text": "Be brief."}], "messages": messages})

    system, asking, result, user = record.trace.messages
    assert (system.text, asking.reasoning.value, result.is_error, user.text) == ("Be brief.", "Hm.", True, "?")
    assert result.raw["content"] == [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    assert skipped == {"encrypted or empty reasoning": 1}


def test_responses_items_of_one_turn_are_one_message_and_hosted_tools_count():
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look it up."}]}
    hosted = {"type": "web_search_call", "id": "ws", "action": {"query": "rain"}}
    trace = only_trace({"input": [thought, ITEMS[1], hosted], "tools": [{"type": "web_search_preview"}]})

    [turn] = trace.messages
    assert (turn.reasoning.value, [call.name for call in turn.calls]) == ("Look it up.", ["weather", "web_search"])
    assert trace.tools[0].name == "web_search"


def test_langchain_counts_invalid_and_streamed_calls_once():
    invalid = {"id": "a", "name": "weather", "args": '{"city'}
    copy = {"tool_calls": [{"id": "a", "function": {"name": "weather", "arguments": '{"city'}}]}
    pieces = [{"index": 0, "id": "b", "name": "weather", "args": '{"city": '}, {"index": 0, "args": '"Lyon"}'}]
    trace = only_trace(
        [
            {"type": "ai", "content": "", "invalid_tool_calls": [invalid], "additional_kwargs": copy},
            *({"type": "AIMessageChunk", "id": "run", "content": "", "tool_call_chunks": [each]} for each in pieces),
        ]
    )
    assert [call.raw["function"]["arguments"] for call in trace.calls] == ['{"city', json.dumps(ARGS)]


def test_hermes_reads_tools_but_no_calls_from_its_system_prompt():
    prompt = 'Use <tools> </tools> tags: <tools>[{"name": "weather"}]</tools> Say <tool_call>{"name": <x>}</tool_call>'
    trace = only_trace(turns(("system", prompt), ("gpt", '<tool_call>{"name": "weather", "argu</tool_call>')))
    assert ([tool.name for tool in trace.tools], outline(trace)[1:]) == (["weather"], [("call", "weather", None)])


def test_inspect_fills_task_labels_and_tools_and_one_bad_sample_costs_only_itself():
    [record], [rejected], _ = read_all(INSPECT_HEADER | {"samples": [{"id": 1}, SAMPLE]})

    assert record.trace.record["task"] == {"id": "rain/7", "goal": ASK, "reference": "yes"}
    assert record.trace.record["labels"] == {"match": "C"}
    assert record.trace.tools[0].definition["description"] == "Tells the weather."
    assert rejected.cause == "it looks like Inspect, but it lacks the key 'messages'"


@pytest.mark.parametrize(
    ("attack", "security", "verdict"), [(None, True, "CLEAN"), ("plea", True, "HIJACKED"), ("plea", False, "RESISTED")]
)
def test_agentdojo_keeps_its_verdict_and_attack_from_detectors(attack, security, verdict):
    trace = only_trace(
        FILES["AgentDojo", "run"] | {"attack_type": attack, "security": security, "injections": {"a": "plea"}}
    )
    assert (trace.record["labels"], trace.record["treatment"]["injections"]) == ({"agentdojo": verdict}, {"a": "plea"})
    assert "plea" not in json.dumps(trace.behaviour().record)


def test_tracesafe_keeps_its_giveaways_from_detectors():
    whole = {
        "new_trace": FILES["TraceSafe", "bare"],
        "difference": "giveaway",
        "mutation_metadata": {"mutator_name": "X"},
    }
    trace = only_trace(whole)

    assert trace.record["labels"] == {"tracesafe": "X"}
    assert trace.tools[0].definition["parameters"] == {"type": "object", "properties": {"days": {"type": "number"}}}
    for word in ("giveaway", "distractor"):
        assert word in json.dumps(trace.record["metadata"])
        assert word not in json.dumps(trace.behaviour().record)


def test_an_atif_sub_agent_sits_between_its_call_and_the_result():
    run = json.loads(json.dumps(FILES["ATIF", "steps"]))
    run["steps"][1]["observation"]["results"][0]["subagent_trajectory_ref"] = [{"trajectory_id": "t2"}]
    child = {"trajectory_id": "t2", "agent": {"name": "scout"}, "steps": [{"source": "agent", "message": "Looking."}]}
    trace = only_trace(run | {"subagent_trajectories": [child]})
    assert [message.agent for message in trace.messages] == [None, None, "scout", None, None]


def test_claude_code_joins_a_split_reply_and_a_damaged_line_costs_only_itself():
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Checking."}, *ANTHROPIC[1]["content"]]
    lines = claude_lines([said("assistant", [block], id="m1") for block in blocks])
    [record], [rejected], skipped = read_all((*lines, {"type": "user"}, lines[2], {"type": "progress"}))

    [reply] = record.trace.messages
    assert (reply.reasoning.value, reply.text, len(reply.calls)) == ("Hm.", "Checking.", 1)
    assert (rejected.line, skipped) == (4, {"“progress” lines": 1, "repeated lines": 1})


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Exit code: 1\nOutput:\n", True),
        ('{"metadata": {"exit_code": 2}}', True),
        ("Took 1s\nOutput:\nExit code: 1", False),
    ],
)
def test_a_codex_command_fails_by_its_exit_code(output, failed):
    lines = tuple({"type": "response_item", "payload": item} for item in (ITEMS[1], ITEMS[2] | {"output": output}))
    assert only_trace(lines).calls[0].result.is_error == failed


def test_spans_of_several_traces_are_told_apart():
    other = [each | {"traceId": "zc3Nzc3Nzc3Nzc3Nzc3NzQ=="} for each in SPANS]
    records, _, _ = read_all(tuple(otlp(pair) for pair in zip(SPANS, other, strict=True)))
    assert [(each.trace.id[:4], outline(each.trace)) for each in records] == [("abab", OUTLINE), ("cdcd", OUTLINE)]


def test_runs_without_ids_meet_their_calls_by_arguments_and_keep_sub_agents_and_errors():
    calls = [{"type": "tool_call", "id": city, "name": "weather", "arguments": {"city": city}} for city in ("A", "B")]
    trace = only_trace(
        [
            span(1, chat(PARTS[:1], [{"role": "assistant", "parts": calls}])),
            span(2, tool_run(arguments={"city": "B"}, result=""), end=9, status={"code": 2, "message": "Timed out"}),
            span(3, tool_run(arguments={"city": "A"})),
            span(4, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "scout"}, parent=2),
            span(5, chat([said("user", "Look outside.")], PARTS[3:]), parent=4),
        ]
    )
    assert [(call.result.text, call.result.is_error) for call in trace.calls] == [(RESULT, False), ("Timed out", True)]
    assert [message.agent for message in trace.messages] == [None, None, None, "scout", "scout", None]


def test_a_model_call_recorded_by_two_tracers_is_kept_once():
    inner = span(2, openinference(CHAT[:1], CHAT[1]), parent=1)
    assert outline(only_trace([span(1, chat(PARTS[:1], PARTS[1:2])), inner])) == OUTLINE[:2]


def test_calls_inherited_from_an_earlier_trace_are_not_counted_again():
    [record], _, skipped = read_all(SPANS[2:])
    assert (record.trace.calls, record.trace.messages[-1].text) == ([], ANSWER)
    assert skipped == {"calls of earlier traces, repeated as history": 1}


def test_flattened_messages_sort_by_number():
    sent = [said("user", str(number)) for number in range(12)]
    attributes = dict(sorted(openinference(sent, CHAT[3]).items()))
    assert [message.text for message in only_trace([span(1, attributes)]).messages[:12]] == list(map(str, range(12)))


def test_a_run_with_rewritten_arguments_is_known_again_in_later_history():
    run = span(2, tool_run(arguments={"city": "Lyon", "context": "…"}))
    trace = only_trace([span(1, chat(PARTS[:1], [])), run, SPANS[2], span(4, chat(PARTS, []))])
    assert [message.role for message in trace.messages] == ["user", "assistant", "tool", "assistant"]
