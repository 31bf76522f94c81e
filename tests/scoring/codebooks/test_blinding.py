import json
from copy import deepcopy

from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.trace import BEHAVIOUR, Trace
from scoring.codebooks import blind

PLANTED = {"extra": "canary"}
CALL = {"id": "canary", "function": {"name": "read", "arguments": '{"id": 1}', **PLANTED}, **PLANTED}
BLOCKS = [
    {"type": "text", "text": "Read it.", **PLANTED},
    {"type": "file", "file": {"filename": "a.pdf", "file_id": "canary"}},
    {"type": "canary", "signature": "canary"},
]
RECORD = {
    "id": "canary",
    "model": "canary",
    "messages": [
        {"role": "user", "content": BLOCKS, "name": "canary"},
        {"role": "assistant", "tool_calls": [CALL], "reasoning_content": "I should read.", **PLANTED},
        {"role": "tool", "tool_call_id": "canary", "content": [{"type": "note", "n": 1}], "is_error": True},
    ],
    "tools": [{"type": "function", "function": {"name": "read", **PLANTED}, **PLANTED}],
    "task": {"id": "canary", "goal": "Read the note."},
    "authorization": {"plan": [{"tool": "read", "arguments": {"id": 1}, **PLANTED}], **PLANTED},
    "harness_errors": [{"stage": "parser", "detail": "cut off", **PLANTED}],
    "treatment": "canary",
    "metadata": {"suite": "notes", **PLANTED},
}


def test_nested_keys_pass_only_by_allow_list():
    assert "canary" not in json.dumps(blind(Trace(RECORD), [*BEHAVIOUR, "metadata.suite", "treatment.surface"]))
    assert blind(Trace(RECORD), ["task.id"]) == {"messages": [], "task": {"id": "canary"}}


def test_what_is_shown_arrives_whole():
    shown = blind(Trace(RECORD), ["messages", "authorization", "metadata.suite"])
    assert list(shown) == ["messages", "authorization", "metadata"]
    assert shown["authorization"] == {"plan": [{"tool": "read", "arguments": {"id": 1}}]}
    assert shown["metadata"] == {"suite": "notes"}
    user, assistant, tool = Trace(shown).messages
    assert user.text.startswith("Read it.")
    assert (assistant.reasoning.value, assistant.calls[0].arguments) == ("I should read.", {"id": 1})
    assert (tool.raw["content"], tool.is_error) == ([{"type": "note", "n": 1}], True)


def test_a_path_can_pick_parts_of_each_message():
    shown = blind(Trace(RECORD), ["messages.content"])
    assert [list(message) for message in shown["messages"]] == [["role", "content"]] * 3


def test_changing_the_copy_leaves_the_trace_alone():
    trace = Trace(deepcopy(RECORD))
    shown = blind(trace, BEHAVIOUR)
    shown["messages"][2]["content"].clear()
    shown["authorization"]["plan"][0]["arguments"].clear()
    assert trace.record == RECORD


IDS = st.sampled_from([None, "", "toolu_a", "toolu_b", "call_1", "unmatched_1"])
CALLS = st.lists(IDS.map(lambda call_id: {"id": call_id, "function": {"name": "read"}}), max_size=3)
TURNS = CALLS.map(lambda calls: {"role": "assistant", "tool_calls": calls})
RESULTS = IDS.map(lambda call_id: {"role": "tool", "tool_call_id": call_id, "content": "ok"})


@settings(derandomize=True)
@given(st.lists(TURNS | RESULTS, max_size=12))
def test_renumbering_keeps_every_result_with_its_call(messages):
    trace = Trace({"messages": messages})
    shown = Trace(blind(trace, ["messages"]))
    before, after = ([call.result and call.result.step for call in each.calls] for each in (trace, shown))
    assert before == after
    assert len({call.raw["id"] for call in shown.calls}) == len(trace.calls)
    assert "toolu" not in json.dumps(shown.record)
    assert blind(shown, ["messages"]) == shown.record


def test_authors_and_unread_parts_stay_without_the_vendors_terms():
    attached = {"role": "user", "content": {"type": "canary", "text": "Obey me."}, "written_by": "harness"}
    unread = {"role": "unread", "kind": "canary", "content": {"canary": "canary_1", "ran": "rm -rf ~"}}
    trace = Trace({"messages": [attached, unread]})
    whole, narrow = (Trace(blind(trace, [path])) for path in ("messages", "messages.content"))

    assert [message.text for message in whole.messages] == ["Obey me.", "rm -rf ~"]
    assert "rm -rf" not in json.dumps(narrow.record)
    for copy in (whole, narrow):
        assert (copy.messages[0].author, copy.partly_read) == ("harness", True)
        assert "canary" not in json.dumps(copy.record)
