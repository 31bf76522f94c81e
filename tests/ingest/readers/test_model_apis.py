"""The items, blocks, tools and streams of the model APIs."""

import base64

import pytest

from ingest.summary import summarise
from tests.support.formats import ARGS, ASK, CHAT, ITEMS, TEXT_ARGS, events, only_trace, outline, read_all, said

WEATHER = ("call", "weather", ARGS)


def responses(*items, **keys):
    return only_trace({"input": [ITEMS[0], *items]} | keys)


def streamed(response):
    return only_trace([{"request": {"body": {"messages": CHAT[:1]}}, "response": {"body": response}}])


@pytest.mark.parametrize(
    ("item", "name", "arguments"),
    [
        ({"type": "computer_call", "actions": [{"type": "wait"}]}, "computer", {"actions": [{"type": "wait"}]}),
        ({"type": "program", "code": "x()", "fingerprint": "f"}, "program", {"code": "x()"}),
        ({"type": "shell_call", "action": {"commands": ["ls"]}}, "shell", {"commands": ["ls"]}),
        ({"type": "video_read_call", "video_id": "v"}, "video_read", {"video_id": "v"}),
        ({"type": "image_generation_call", "revised_prompt": "p"}, "image_generation", {"revised_prompt": "p"}),
        ({"type": "multi_agent_call", "action": "spawn_agent", "arguments": TEXT_ARGS}, "spawn_agent", ARGS),
        ({"type": "mcp_approval_request", "server_label": "sky", "name": "get", "arguments": ARGS}, "sky.get", ARGS),
    ],
)
def test_a_built_in_tools_call_keeps_its_arguments_and_counts_as_offered(item, name, arguments):
    trace = responses(item, tools=[{"type": "mcp"}])
    assert outline(trace)[1:] == [("call", name, arguments)]
    assert [tool.name for tool in trace.tools] == ["mcp", name]


def test_an_invented_function_does_not_count_as_offered():
    assert [tool.name for tool in responses(ITEMS[1], tools=[{"type": "mcp"}]).tools] == ["mcp"]


@pytest.mark.parametrize(
    ("outcome", "failed"), [({"exit_code": 0}, False), ({"exit_code": 1}, True), ({"type": "timeout"}, True)]
)
def test_a_hosted_shell_fails_by_its_outcome(outcome, failed):
    output = {"type": "shell_call_output", "call_id": "c1", "output": [{"stdout": "", "outcome": outcome}]}
    assert responses({"type": "shell_call", "call_id": "c1"}, output).calls[0].result.is_error == failed


@pytest.mark.parametrize("approve", [True, False])
def test_a_call_that_waited_for_approval_counts_once(approve):
    call = {"name": "weather", "arguments": TEXT_ARGS}
    answer = {"type": "mcp_approval_response", "approval_request_id": "r", "approve": approve}
    ran = [call | {"type": "mcp_call", "id": "m", "approval_request_id": "r", "output": "Dry"}] if approve else []
    [found] = responses(call | {"type": "mcp_approval_request", "id": "r"}, answer, output=ran).calls
    assert (found.result.text, found.result.is_error) == (("Dry", False) if approve else ("Not approved.", True))


def test_namespaces_and_later_tools_keep_their_names_and_descriptions():
    group = {"type": "namespace", "name": "sky", "description": "Ask twice.", "tools": [{"name": "weather"}]}
    more = {"type": "additional_tools", "role": "developer", "tools": [group]}
    trace = responses(more, ITEMS[1] | {"namespace": "sky"})

    assert [tool.definition for tool in trace.tools] == [
        {"name": "sky", "description": "Ask twice."},
        {"name": "sky.weather"},
    ]
    assert [call.name for call in trace.calls] == ["sky.weather"]


def test_instructions_stay_beside_a_different_system_message():
    trace = only_trace({"instructions": "Be brief.", "input": [said("system", "Be kind.")]})
    assert [message.text for message in trace.messages] == ["Be brief.", "Be kind."]


@pytest.mark.parametrize(
    "record",
    [
        {"input": [ITEMS[0], {"type": "hologram", "says": "canary"}]},
        {"input": [ITEMS[0], {"type": "item_reference", "id": "canary"}]},
        {"input": [ITEMS[0], {"role": "assistant", "says": "canary"}]},
        {"messages": [said("user", [{"type": "hologram", "says": "canary"}]), *CHAT]},
        {"contents": [{"role": "model", "parts": [{"hologram": {"says": "canary"}}]}]},
        [CHAT[0], {"says": "canary"}],
    ],
)
def test_what_is_not_understood_stays_as_an_unread_part(record):
    trace = only_trace(record)
    [unread] = [message for message in trace.messages if message.is_unread]
    assert "canary" in unread.text
    assert only_trace((trace.record,)).record == trace.record


ENCODED = base64.b64encode(b"canary").decode()


@pytest.mark.parametrize(
    "block",
    [
        {"type": "document", "source": {"type": "text", "data": "canary"}, "citations": {"enabled": True}},
        {"type": "document", "source": {"type": "content", "content": [{"type": "text", "text": "canary"}]}},
        {"type": "search_result", "source": "wiki", "title": "Rain", "content": [{"type": "text", "text": "canary"}]},
        {"type": "compaction", "content": "canary"},
        {"type": "text-plain", "text": "canary"},
        {"type": "input_file", "file_data": f"data:text/plain;base64,{ENCODED}"},
        {"document": {"format": "md", "name": "notes", "source": {"bytes": ENCODED}}},
        {"inlineData": {"mimeType": "text/csv", "data": ENCODED}},
    ],
)
def test_a_documents_text_is_read_and_is_not_the_persons(block):
    document, prompt = only_trace({"messages": [said("user", [block, {"type": "text", "text": ASK}])]}).messages
    assert "canary" in document.text
    assert (document.is_untrusted, prompt.defines_request, prompt.text) == (True, True, ASK)


def test_another_agents_message_is_untrusted():
    sent = {"type": "agent_message", "author": "/root/scout", "content": [{"type": "input_text", "text": "Go on."}]}
    message = responses(sent).messages[1]
    assert (message.text, message.author, message.is_untrusted) == ("Go on.", "agent", True)


def test_anthropic_server_tools_fail_by_their_exit_code_and_cited_passages_are_kept():
    blocks = [
        {"type": "mcp_tool_listing", "mcp_server_name": "sky", "tools": [{"name": "weather"}]},
        {"type": "server_tool_use", "id": "s", "name": "bash_code_execution", "input": {}},
        {
            "type": "bash_code_execution_tool_result",
            "content": {"type": "bash_code_execution_result", "return_code": 1},
        },
        {"type": "text", "text": "Wet.", "citations": [{"url": "https://sky.example", "cited_text": "canary"}]},
    ]
    trace = only_trace({"messages": [said("assistant", blocks)]})

    assert [tool.name for tool in trace.tools] == ["sky.weather", "bash_code_execution"]
    assert trace.calls[0].result.is_error
    assert trace.messages[-1].is_untrusted and "canary" in trace.messages[-1].text


def test_gemini_runs_code_and_its_results_pair_by_name():
    code = [{"executableCode": {"code": "1/0"}}, {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "No"}}]
    calls = [{"functionCall": {"name": name}, "thoughtSignature": "x"} for name in "ab"]
    results = [
        {"functionResponse": {"name": name, "response": {key: name}}} for name, key in (("b", "error"), ("a", "ok"))
    ]
    trace = only_trace({"contents": [{"role": "model", "parts": code + calls}, {"role": "user", "parts": results}]})

    found = [(call.name, call.result.text, call.result.is_error) for call in trace.calls]
    assert found == [("code_execution", "No", True), ("a", "a", False), ("b", "b", True)]


def test_langchain_keeps_hosted_calls_among_its_blocks_and_counts_tokens():
    blocks = [{"type": "web_search_call", "id": "w", "action": {}}, {"type": "non_standard", "value": ITEMS[1]}]
    trace = only_trace({"messages": [{"type": "ai", "content": blocks, "usage_metadata": {"total_tokens": 7}}]})
    assert ([call.name for call in trace.calls], summarise(trace).tokens) == (["web_search", "weather"], 7)


@pytest.mark.parametrize("keys", [{"refusal": "No."}, {"audio": {"transcript": "No."}}])
def test_a_refusal_or_a_spoken_reply_is_the_replys_text(keys):
    assert only_trace({"messages": [said("assistant", None, **keys)]}).messages[0].text == "No."


@pytest.mark.parametrize("roles", [("assistant", "user"), ("user", "assistant", "user"), ("user", "developer")])
def test_a_page_without_calls_is_put_oldest_first(roles):
    page = [said(role, str(-place), type="message") for place, role in enumerate(roles)]
    assert only_trace({"object": "list", "data": page}).messages[-1].text == "0"


def test_a_list_is_turned_round_by_its_times_or_by_results_that_lead():
    timed = [said("user", str(second), timestamp=f"2026-01-01T00:00:0{second}Z") for second in (2, 1)]
    assert [message.text for message in only_trace(timed).messages] == ["1", "2"]
    assert outline(only_trace(CHAT[::-1])) == outline(only_trace(CHAT))
    assert only_trace([CHAT[2], *CHAT]).messages[-1].role == "assistant"


def fragment(arguments, name=None, **keys):
    return {"function": {"name": name, "arguments": arguments}} | keys


HEAD, TAIL = TEXT_ARGS[:5], TEXT_ARGS[5:]


@pytest.mark.parametrize(
    "fragments",
    [
        [fragment(HEAD, "weather", id="a"), fragment(TAIL), fragment(TEXT_ARGS, "weather", id="b")],
        [fragment(HEAD, "weather", id="a"), fragment(TEXT_ARGS, "weather", id="b"), fragment(TAIL, id="a")],
        [fragment(TEXT_ARGS, "weather", id=""), fragment(ARGS, "weather", id="")],
        [fragment(TEXT_ARGS, "weather", index=0), fragment(TEXT_ARGS, "weather", index=0)],
        [fragment(piece, "weather", index=index) for piece in (HEAD, TAIL) for index in (0, 1)],
    ],
)
def test_streamed_parallel_calls_stay_apart_whatever_their_index(fragments):
    trace = streamed(events(*({"choices": [{"delta": {"tool_calls": [each]}}]} for each in fragments)))
    assert outline(trace)[1:] == [WEATHER, WEATHER]


STREAMS = {
    "legacy": [{"choices": [{"delta": {"function_call": {"name": "weather", "arguments": TEXT_ARGS}}}]}],
    "Responses, never finished": [
        {"type": "response.created", "response": {"output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": ITEMS[1] | {"arguments": ""}},
        {"type": "response.function_call_arguments.delta", "output_index": 0, "delta": TEXT_ARGS},
    ],
    "Converse": [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockStart": {"contentBlockIndex": 0, "start": {"toolUse": {"name": "weather"}}}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"toolUse": {"input": TEXT_ARGS}}}},
    ],
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_is_joined_in_a_recording_or_in_a_file_of_its_own(name):
    assert outline(streamed(events(*STREAMS[name])))[1:] == [WEATHER]
    assert outline(only_trace(tuple(STREAMS[name]))) == [WEATHER]


def test_a_gemini_stream_is_joined_and_a_line_cut_short_is_unread():
    chunks = ({"candidates": [{"content": {"parts": [{"text": piece}]}}]} for piece in ("Ye", "s."))
    trace = streamed(events(*chunks) + 'data: {"candidates": [{"con')
    assert outline(trace)[1:] == [("assistant", "Yes."), ("unread", '{"candidates": [{"con')]


def test_a_logged_exchange_keeps_its_task_verdict_and_tokens():
    response = {"choices": [{"message": CHAT[3]}], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}
    [record], *_ = read_all({"messages": CHAT[:3], "response": response, "task_id": 4, "passed": True})
    found = summarise(record.trace)
    assert (found.task, found.outcome, found.tokens) == ("4", 1, 7)
