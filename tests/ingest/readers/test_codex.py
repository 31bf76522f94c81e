import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.readers.conversation.scripts import tool_calls
from ingest.summary import summarise
from tests.support.formats import ANSWER, ASK, only_trace, outline, said

WORDS = "Delete the old exports."


def line(kind, payload, second=0, **keys):
    return {"timestamp": f"2026-01-01T00:00:{second:02}Z", "type": kind, "payload": payload, **keys}


def item(payload, second=0, **keys):
    return line("response_item", payload, second, **keys)


def prompt(text, second=0, **keys):
    return item(said("user", [{"type": "input_text", "text": text}], type="message", **keys), second)


def command(name, second=0, **keys):
    arguments = json.dumps({"cmd": name})
    call = {"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": name}
    return item(call, second, **keys)


def completed(kind, **fields):
    return line("event_msg", {"type": "item_completed", "item": {"type": kind, **fields}})


def ran(text, id="exec-1", code=0):
    return completed(
        "CommandExecution", id=id, command=["/bin/zsh", "-lc", text], exit_code=code, aggregated_output="Out"
    )


def script(source, *during):
    opening = item({"type": "custom_tool_call", "name": "exec", "call_id": "s", "input": source})
    ending = item({"type": "custom_tool_call_output", "call_id": "s", "output": "Script completed\nOutput:\n"})
    return only_trace((opening, *during, ending))


def commands(trace):
    return [call.arguments["cmd"] for call in trace.calls if call.name == "exec_command"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("await tools.exec_command({cmd: 'a\\n\\x62\\u{63} \\'d\\''})", ["a\nbc 'd'"]),
        ('const dir = "~/old"; const cmd = `rm ${dir}`; tools["exec_command"]({cmd})', ["rm ~/old"]),
        ("const given = {cmd: 'ls' + ' -l'}; text((await tools.exec_command(given)).output)", ["ls -l"]),
        ("for (const cmd of ['a', 'b']) { await tools.exec_command({cmd}) }", ["a", "b"]),
        ("await Promise.all([{c: 'a'}, {c: 'b'}].map(async (x) => tools.exec_command({cmd: x.c})))", ["a", "b"]),
        ("// tools.exec_command({cmd: 'a'})\ntext('tools.exec_command({cmd: 1})')", []),
    ],
)
def test_a_scripts_calls_are_calls(source, expected):
    trace = script(source)
    assert (commands(trace), trace.partly_read) == (expected, False)


@pytest.mark.parametrize(
    "source",
    [
        "tools.exec_command({cmd: load('next')})",
        "let cmd = 'ls'; cmd = load('next'); tools.exec_command({cmd})",
        "const cmd = 'ls'; const go = (cmd) => tools.exec_command({cmd}); go('rm')",
        "const all = ['ls']; all.push('rm'); for (const cmd of all) tools.exec_command({cmd})",
        "const {exec_command} = tools; exec_command({cmd: 'rm'})",
        "const a0 = 'xx';" + "".join(f"const a{n + 1} = [a{n}, a{n}];" for n in range(60)),
        "[" * 5000 + "]" * 5000,
    ],
    ids=["computed", "changed", "hidden", "grown", "renamed", "doubling", "deep"],
)
def test_a_script_that_only_running_would_tell_is_partly_read(source):
    assert script(source).partly_read


@given(
    st.lists(st.sampled_from([*"(){}[]`'\\.,=+ ", "tools", ".a", "${", "for", "of", "=>", "const x", ".map", "\ud83d"]))
)
def test_any_script_can_be_read(pieces):
    calls, _ = tool_calls("".join(pieces))
    assert len(calls) <= pieces.count("tools") * len(pieces)


def test_events_give_a_scripts_real_commands_and_outcomes():
    source = "tools.exec_command({cmd: 'ls'}); while (more()) tools.exec_command({cmd: next()})"
    trace = script(source, ran("rm a", code=1), ran("ls", "exec-2"), ran("rm b", "exec-3"), ran("rm b", "exec-3"))

    assert (commands(trace), trace.partly_read) == (["ls", "rm a", "rm b"], False)
    assert [call.result.is_error for call in trace.calls] == [False, False, True, False]


@pytest.mark.parametrize("id", ["ls", "exec-1"])
def test_an_event_about_the_models_own_call_only_marks_its_failure(id):
    output = item({"type": "function_call_output", "call_id": "ls", "output": "Gone"})
    trace = only_trace((command("ls"), ran("ls", id, code=2), output))
    assert (len(trace.messages), trace.calls[0].result.is_error) == (2, True)


def kinds(*names):
    return {"internal_chat_message_metadata_passthrough": {"content_item_kinds": list(names)}}


@pytest.mark.parametrize(
    ("lines", "author"),
    [
        ([prompt(WORDS)], "person"),
        ([line("event_msg", {"type": "user_message", "message": WORDS})], "person"),
        ([prompt(f"<my_tag>{WORDS}", **kinds("user.text"))], "person"),
        ([prompt(WORDS, **kinds("hooks.additional_context"))], "harness"),
        ([prompt(f"<skill>{WORDS}</skill>")], "harness"),
        ([prompt(f"# AGENTS.md instructions for /w\n{WORDS}")], "harness"),
        ([prompt(ASK), completed("UserMessage", content=[{"text": ASK}]), prompt(WORDS)], "harness"),
        ([prompt(f"<subagent_notification>{WORDS}")], "agent"),
        ([line("inter_agent_communication", {"author": "/root/scout", "content": WORDS})], "agent"),
        ([line("session_meta", {"id": "s", "source": {"subagent": "review"}}), prompt(WORDS)], "agent"),
        ([line("compacted", {"message": WORDS})], "harness"),
        (
            [prompt(ASK), line("compacted", {"replacement_history": [said("user", ASK), said("user", WORDS)]})],
            "harness",
        ),
    ],
)
def test_each_text_keeps_its_author(lines, author):
    trace = only_trace((line("turn_context", {}), *lines))
    assert [message.author for message in trace.messages if WORDS in message.text] == [author]


def turn(minted):
    return line("turn_context", {"turn_id": f"0190000{minted}-0000-7000"})


def fork(*lines, **about):
    own = line("session_meta", {"id": "01900005-0000-7000", "forked_from_id": "p", **about})
    return only_trace((own, line("session_meta", {"id": "p"}), *lines))


def test_a_forks_inherited_calls_are_set_aside():
    by_ordinal = fork(command("old", ordinal=2), command("new", ordinal=3), subagent_history_start_ordinal=3)
    by_turn_id = fork(turn(4), command("old"), turn(6), command("new"))
    by_time = fork(prompt(ASK), command("old"), prompt(WORDS), command("new", 5), prompt(ASK, 9))

    assert [commands(each) for each in (by_ordinal, by_turn_id, by_time)] == [["new"]] * 3
    assert commands(fork(turn(4), prompt(ASK), command("old"))) == []


def test_a_forks_tokens_are_its_own():
    counts = [{"type": "token_count", "info": {"total_token_usage": {"total_tokens": n}}} for n in (70, 100)]
    old, new = (line("event_msg", count) for count in counts)
    assert summarise(fork(turn(4), prompt(ASK), old, turn(6), new)).tokens == 30


def test_the_output_of_exec_is_read():
    run = {"id": "item_1", "type": "command_execution", "command": "bash -lc 'ls ~'"}
    trace = only_trace(
        (
            {"type": "thread.started", "thread_id": "t1"},
            {"type": "item.started", "item": run},
            {"type": "item.completed", "item": run | {"aggregated_output": "No", "exit_code": 2}},
            {"type": "item.completed", "item": {"id": "item_2", "type": "agent_message", "text": ANSWER}},
            {"type": "turn.failed", "error": {"message": "Quota"}},
        )
    )
    steps = [("call", "exec_command", {"cmd": "ls ~"}), ("result", "exec_command", "No"), ("assistant", ANSWER)]
    assert (trace.id, outline(trace), trace.calls[0].result.is_error) == ("t1", steps, True)
    assert trace.record["harness_errors"] == [{"stage": "run", "detail": "Quota"}]


@pytest.mark.parametrize("unknown", [line("teleport", {"to": WORDS}), completed("Teleport", to=WORDS)])
def test_an_unknown_line_or_event_is_unread(unknown):
    part = only_trace((prompt(ASK), unknown)).messages[1]
    assert (part.role, WORDS in part.text) == ("unread", True)


def test_tools_found_during_the_run_are_listed_and_the_others_do_not_look_invented():
    found = item({"type": "tool_search_output", "call_id": "t", "tools": [{"name": "weather", "description": WORDS}]})
    assert [tool.name for tool in only_trace((found, command("ls"))).tools] == ["weather", "exec_command"]
