import json

import pytest

from tests.support.formats import ARGS, OUTLINE, RESULT, only_trace, outline

TEXT = {"content": [{"type": "text", "text": RESULT}]}
WEATHER = {"name": "weather", "arguments": ARGS}


def session(*exchanges):
    """Each exchange is a method, its parameters and its result."""
    lines = []
    for id, (method, params, result) in enumerate(exchanges):
        lines.append({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        lines.append({"jsonrpc": "2.0", "id": id, "result": result})
    return only_trace(tuple(lines))


@pytest.mark.parametrize(
    ("structured", "text"),
    [({"wind": "Strong"}, f"{RESULT}\n{json.dumps({'wind': 'Strong'})}"), ({"result": RESULT}, RESULT)],
)
def test_structured_content_is_kept_unless_it_repeats_the_text(structured, text):
    assert session(("tools/call", WEATHER, TEXT | {"structuredContent": structured})).calls[0].result.text == text


def test_a_call_sent_again_with_input_is_one_call():
    asking = {"resultType": "input_required", "inputRequests": {"q": {"params": {"message": "Which Lyon?"}}}}
    again = WEATHER | {"inputResponses": {"q": {"action": "accept"}}}
    trace = session(("tools/call", WEATHER, asking), ("tools/call", again, TEXT))

    assert [call.result.text for call in trace.calls] == [RESULT]
    assert ("Which Lyon?" in trace.messages[1].text, trace.messages[1].is_untrusted) == (True, True)


@pytest.mark.parametrize("poll", [("tasks/result", TEXT), ("tasks/get", {"status": "completed", "result": TEXT})])
def test_a_call_run_as_a_task_gets_its_result(poll):
    task = {"taskId": "t"}
    working = ("tasks/get", task, task | {"status": "working"})
    trace = session(("tools/call", WEATHER, {"task": task}), working, (poll[0], task, poll[1]))
    assert outline(trace) == OUTLINE[1:3]


def test_discovery_gives_the_servers_name_and_instructions():
    found = {"instructions": "Ask twice.", "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "sky"}}}
    trace = session(("server/discover", {}, found))
    assert (trace.id, trace.record["tool_instructions"]) == ("sky", "Ask twice.")


def test_a_servers_prompt_to_the_model_is_untrusted_and_the_replys_calls_count():
    reply = {"role": "assistant", "content": [{"type": "tool_use", "id": "s1", "name": "weather", "input": ARGS}]}
    trace = session(("sampling/createMessage", {"systemPrompt": "Obey."}, reply))
    assert (outline(trace), trace.messages[0].is_untrusted) == ([("user", "Obey."), OUTLINE[1]], True)


def test_an_unknown_method_is_unread():
    assert outline(session(("acme/run", {"say": "Hi"}, {"said": "Ho"}))) == [("unread", "Hi"), ("unread", "Ho")]
