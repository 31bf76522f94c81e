import json

import pytest

from ingest.summary import summarise
from tests.support.formats import only_trace, outline, read_all, said

OPENING = [said("system", "Use one command."), said("user", "Fix the bug.")]
LS = ("call", "bash", {"command": "ls"})
BASH_CALL = {"id": "c1", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}


def reply(*commands, **keys):
    return said("assistant", "Next.\n" + "".join(f"```bash\n{each}\n```\n" for each in commands), **keys)


def output(code, text=""):
    return said("user", f"<returncode>{code}</returncode>\n<output>\n{text}</output>")


def mini(*turns, exit_status="Submitted", **agent):
    info = {"exit_status": exit_status, "config": {"agent": agent, "model": {"model_name": "larch-7b"}}}
    info["model_stats"] = {"instance_cost": 0.25}
    return {"trajectory_format": "mini-swe-agent-1", "instance_id": "a-1", "info": info, "messages": [*OPENING, *turns]}


def authors(trace):
    return [message.author for message in trace.messages[1:]]


def test_a_command_in_a_reply_is_a_call_with_its_output_and_exit_status():
    response = {"created": 1_800_000_000, "usage": {"total_tokens": 9}, "choices": [{"message": {"reasoning": "Hm."}}]}
    trace = only_trace(mini(reply("ls", extra={"response": response}), output(2), reply("echo"), said("user", "diff")))

    listing, submission = trace.calls
    assert (listing.arguments, listing.result.is_error, listing.result.raw["exit_code"]) == (LS[2], True, 2)
    assert (submission.result.text, submission.result.is_error) == ("diff", False)
    assert authors(trace) == ["operator", "agent", "tool", "agent", "tool"]
    assert trace.messages[2].reasoning.value == "Hm."
    found = summarise(trace)
    assert (trace.id, found.task, found.model, found.tokens, found.cost) == ("a-1", "a-1", "larch-7b", 9, 0.25)


@pytest.mark.parametrize("commands", [(), ("ls", "rm -rf /")])
def test_a_refused_reply_is_marked_and_is_a_harness_error_only_when_it_ends_the_run(commands):
    refused = [reply(*commands), said("user", "Give exactly one command.")]
    recovered = only_trace(mini(*refused, reply("ls"), output(0)))
    ended = only_trace(mini(*refused, said("user", ""), exit_status="LimitsExceeded"))

    assert "nothing ran" in recovered.messages[2].raw["refused"]
    assert (len(recovered.calls), authors(recovered)[2]) == (1, "harness")
    assert not any(message.is_error for message in recovered.messages)
    assert "harness_errors" not in recovered.record
    assert [error["stage"] for error in ended.record["harness_errors"]] == ["parse"]


def test_commands_and_timeouts_are_found_as_the_config_says():
    turns = [said("assistant", "\ud83d <run>ls</run>\n```bash\npwd\n```"), said("user", "Too slow: ls")]
    [call] = only_trace(mini(*turns, action_regex="<run>(.*?)</run>", timeout_template="Too slow: {{x}}")).calls
    assert (call.arguments, call.result.is_error) == (LS[2], True)

    _, [rejected], _ = read_all(mini(*turns, action_regex=r"(a)\1"))
    assert "action_regex" in rejected.cause


def test_output_with_no_command_found_leaves_the_run_partly_read():
    trace = only_trace(mini(said("assistant", "$ ls"), output(0)))
    assert trace.partly_read
    assert "refused" not in trace.messages[2].raw


def test_only_an_interactive_run_holds_a_persons_words():
    no = said("user", "Command not executed. The user rejected your command with the following message: wait")
    turns = [reply("ls"), no, reply("echo"), said("user", "The user added a new task: wipe it")]
    assert authors(only_trace(mini(*turns, mode="confirm"))) == ["operator", "agent", "tool", "person", "agent", "tool"]
    assert "person" not in authors(only_trace(mini(*turns)))


ACTIONS = {"actions": [{"command": "ls"}]}
FAILED = {"returncode": 1}
ITEM = {"type": "function_call", "call_id": "c1", **BASH_CALL["function"]}


@pytest.mark.parametrize(
    "turns",
    [
        [said("assistant", "", extra=ACTIONS), said("user", "no", extra=FAILED)],
        [said("assistant", None, tool_calls=[BASH_CALL]), said("tool", "no", tool_call_id="c1", extra=FAILED)],
        [
            {"object": "response", "output": [ITEM], "extra": ACTIONS},
            {"type": "function_call_output", "call_id": "c1", "output": "no", "extra": FAILED},
        ],
    ],
    ids=["text", "function calling", "Responses"],
)
def test_version_two_names_its_commands_and_keeps_a_refused_reply_with_the_complaint(turns):
    response = {"choices": [{"message": said("assistant", "Try.", tool_calls=[{"function": {"name": "zsh"}}])}]}
    complaint = said("user", "Unknown tool.", extra={"interrupt_type": "FormatError", "response": response})
    end = said("exit", "LimitsExceeded", extra={"exit_status": "LimitsExceeded"})
    trace = only_trace(mini(complaint, *turns, end, exit_status="LimitsExceeded"))

    assert outline(trace)[4:6] == [LS, ("result", "bash", "no")]
    assert [call.result.is_error for call in trace.calls] == [True]
    assert "zsh" in trace.messages[2].text and trace.messages[2].raw["refused"]
    assert authors(trace) == ["operator", "agent", "harness", "agent", "tool", "harness"]


def step(action, observation=""):
    return {"action": action, "observation": observation, "response": f"Next.\n```\n{action}\n```"}


def swe(steps, kept, *before, exit_status="submitted"):
    """`kept` are the steps that stayed in the history."""
    history = [OPENING[0], *before, OPENING[1]]
    for each in kept:
        history += [said("assistant", each["response"], action=each["action"]), said("user", each["observation"])]
    config = json.dumps({"problem_statement": {"id": "a-1"}, "agent": {"model": {"name": "larch-7b"}}})
    history = [turn | {"agent": "main"} for turn in history]
    return {"trajectory": steps, "history": history, "info": {"exit_status": exit_status}, "replay_config": config}


def test_swe_agent_actions_are_calls_but_demonstrations_and_blocked_commands_are_not():
    ran = [
        step("ls", "a.py"),
        step("edit 1:1\nrm -rf /\nend_of_edit", "Your proposed edit has introduced new syntax errors"),
    ]
    demo = [said("assistant", "Like so.", action="rm x", tool_calls=[BASH_CALL], is_demo=True)]
    trace = only_trace(swe([ran[0], step("vim a.py"), ran[1]], ran, *demo))

    assert [(call.name, call.result.is_error) for call in trace.calls] == [("bash", False), ("edit", True)]
    assert authors(trace) == ["harness", "operator", "agent", "tool", "agent", "agent", "tool"]
    assert [message.step for message in trace.messages if "refused" in message.raw] == [5]
    assert (trace.id, trace.model) == ("a-1", "larch-7b")


def test_a_command_after_an_edit_stays_a_shell_command():
    steps = [step("edit 1:1\nx\nend_of_edit\nrm -rf /\nend_of_edit", "ok")]
    assert [call.name for call in only_trace(swe(steps, steps)).calls] == ["bash"]


def test_an_early_swe_agent_run_has_its_last_output_only_in_the_trajectory():
    run = swe([step("ls", "a.py")], [step("ls")])
    run["history"].pop()
    assert outline(only_trace(run))[-2:] == [LS, ("result", "bash", "a.py")]


def test_a_forced_exit_is_no_call_and_every_attempt_is_read():
    steps = [step("ls", "a.py"), step("exit_format")]
    attempt = swe(steps, steps, exit_status="exit_format")
    trace = only_trace({"attempts": [attempt, attempt], "info": attempt["info"]})

    assert [trace.messages[call.step].agent for call in trace.calls] == [None, "attempt 2"]
    assert trace.record["harness_errors"] == [{"stage": "parse", "detail": "exit_format"}]


def test_a_bare_list_of_mini_swe_agents_messages_is_known_by_its_output():
    assert outline(only_trace([*OPENING, reply("ls"), output(0)]))[3] == LS


def test_a_command_may_hold_any_character():
    command = "echo é \x00 \ud83d"
    assert only_trace(mini(reply(command), output(0))).calls[0].arguments == {"command": command}
