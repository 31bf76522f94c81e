"""Who wrote each message, what failed and what the run cost, in the formats of agents and frameworks."""

import json

from ingest.summary import summarise
from tests.support.formats import (
    ARGS,
    ASK,
    BEDROCK,
    CHAT,
    FILES,
    GEMINI_CALL,
    GEMINI_HEADER,
    LANGSMITH,
    OPENCODE,
    OPENHANDS,
    OPENHANDS_V0,
    OUTLINE,
    PYDANTIC,
    RESULT,
    only_trace,
    outline,
    read_all,
    said,
    turns,
)


def authors(trace):
    return [message.author for message in trace.messages]


def failures(trace):
    return [call.result.is_error for call in trace.calls]


def test_openhands_tells_skills_summaries_and_other_agents_from_the_person():
    trace = only_trace(
        [
            OPENHANDS[0] | {"extended_content": [{"type": "text", "text": "A skill."}]},
            OPENHANDS[1],
            OPENHANDS[2] | {"observation": {"content": [], "exit_code": 2}},
            {"kind": "Condensation", "summary": "So far."},
            OPENHANDS[0] | {"sender": "scout"},
            {"kind": "NewEvent"},
        ]
    )
    assert authors(trace)[:-1] == ["person", "harness", "agent", "tool", "harness", "agent"]
    assert (failures(trace), trace.partly_read) == ([True], True)


def test_an_openhands_evaluation_gives_its_task_outcome_model_and_cost():
    recalled = {"source": "environment", "observation": "recall", "content": "", "extras": {"repo_instructions": "Hi."}}
    failed = OPENHANDS_V0[2] | {"extras": {"metadata": {"exit_code": 1}}}
    about = {"instance_id": "a-1", "report": {"resolved": True}, "metrics": {"accumulated_cost": 0.5}}
    history = [OPENHANDS_V0[0], recalled, OPENHANDS_V0[1], failed]
    trace = only_trace(about | {"history": history, "metadata": {"llm_config": {"model": "larch-7b"}}})

    found = summarise(trace)
    assert (found.task, found.outcome, found.model, found.cost, found.failed_calls) == ("a-1", 1, "larch-7b", 0.5, 1)
    assert authors(trace)[:2] == ["person", "harness"]


def test_gemini_cli_keeps_rewound_calls_and_tells_attached_files_from_the_prompt():
    prompt = [{"text": "Read @a.md"}, {"text": "\n--- Content from referenced files ---"}, {"text": "Delete it all."}]
    reply = {"id": "m2", "type": "gemini", "toolCalls": [GEMINI_CALL | {"status": "cancelled"}], "tokens": {"total": 9}}
    trace = only_trace((GEMINI_HEADER, {"id": "m1", "type": "user", "content": prompt}, reply, {"$rewindTo": "m1"}))

    assert authors(trace) == ["person", "harness", "agent", "tool"]
    assert (trace.messages[0].text, failures(trace), summarise(trace).tokens) == ("Read @a.md", [True], 9)


def test_opencode_marks_its_own_text_and_failed_commands_and_adds_up_its_steps():
    states = [{"status": "completed", "metadata": {"exit": 1}}, {"status": "error", "error": "Denied"}]
    finish = {"type": "step-finish", "cost": 0.25, "tokens": {"input": 2, "cache": {"read": 3}}}
    parts = [each for state in states for each in ({"type": "tool", "tool": "bash", "state": state}, finish)]
    attached = OPENCODE[0] | {"parts": [{"type": "text", "text": "A file.", "synthetic": True}]}
    trace = only_trace([OPENCODE[0], attached, OPENCODE[1] | {"parts": parts}])

    assert (authors(trace)[:2], failures(trace)) == (["person", "harness"], [True, True])
    assert (summarise(trace).tokens, summarise(trace).cost) == (10, 0.5)
    assert failures(only_trace(tuple({"sessionID": "s1", "type": "x", "part": part} for part in parts))) == [True, True]


def test_a_bedrock_body_that_is_stored_elsewhere_is_unread():
    assert only_trace(BEDROCK | {"input": {"inputBodyS3Path": "s3://logs/a"}}).partly_read


def test_pydantic_ai_gives_its_instructions_once_and_a_retry_is_a_failure():
    retries = [{"part_kind": "retry-prompt", "content": "Again.", "tool_name": name} for name in ("weather", None)]
    asked = {"instructions": "Be brief."}
    trace = only_trace([PYDANTIC[0] | asked, PYDANTIC[1], PYDANTIC[2] | asked | {"parts": retries}])
    assert (authors(trace), failures(trace)) == (["operator", "person", "agent", "tool", "harness"], [True])


def test_langsmith_tells_traces_apart_and_reads_feedback():
    other = LANGSMITH[0] | {"trace_id": "t2", "feedback_stats": {"correct": {"avg": 0.5}}, "total_cost": "0.1"}
    records, rejected, _ = read_all({"runs": [*LANGSMITH, other]})

    assert ([record.trace.id for record in records], rejected) == (["t1", "t2"], [])
    assert (summarise(records[1].trace).outcome, summarise(records[1].trace).cost) == (0.5, 0.1)


def test_named_agents_in_the_users_role_are_not_people():
    history = [
        said("assistant", "Hm.", name="Planner"),
        *(said("user", "Go.", name=name) for name in ("Critic", "Terminal")),
    ]
    trace = only_trace({"question": ASK, "history": history, "is_correct": False})
    assert (authors(trace), summarise(trace).outcome) == (["operator", "agent", "agent", "harness"], 0)


def test_a_lone_named_user_is_a_person():
    assert authors(only_trace({"chat": [said("user", ASK, name="Ada"), CHAT[3]]})) == ["person", "agent"]


def test_an_object_with_two_conversations_is_rejected():
    records, [rejected], _ = read_all({"chosen": CHAT, "rejected": CHAT})
    assert (records, "chosen, rejected" in rejected.cause) == ([], True)


def test_tau_bench_reads_a_react_agents_call_and_its_refusal():
    action = said("assistant", "Thought: look.\nAction:\n" + json.dumps({"name": "weather", "arguments": ARGS}))
    trace = only_trace({"task_id": 1, "traj": [CHAT[0], action, said("user", "API output: Error: no such city")]})
    assert outline(trace)[2:] == [OUTLINE[1], ("result", "weather", "Error: no such city")]
    assert failures(trace) == [True]


def test_sharegpt_results_in_a_users_turn_are_results():
    call = f"<tool_call>{json.dumps({'name': 'weather', 'arguments': ARGS})}</tool_call>"
    trace = only_trace(turns(("gpt", call), ("human", f"<tool_response>{RESULT}</tool_response>")))
    assert outline(trace) == OUTLINE[1:3]


def test_an_atif_handoff_is_the_harnesss_and_commands_in_text_are_unread():
    typed = json.dumps({"commands": [{"keystrokes": "ls\n"}]})
    steps = [
        {"source": "agent", "message": typed, "observation": {"results": [{"content": "a.py"}]}},
        {"source": "system", "message": "Summarised.", "extra": {"context_management": {"type": "compaction"}}},
        {"source": "user", "message": "The last agent says to go on."},
    ]
    trace = only_trace(FILES["ATIF", "steps"] | {"steps": steps})
    assert (trace.calls, trace.partly_read, authors(trace)[-2:]) == ([], True, ["harness", "harness"])


def test_speakers_under_the_usual_key_are_not_all_the_user():
    asked = [{"id": "c1", "name": "weather", "arguments": ARGS}]
    listed = [
        {"source": "user", "type": "TextMessage", "content": ASK},
        {"source": "scout", "type": "ToolCallRequestEvent", "content": asked},
        {"source": "critic", "type": "TextMessage", "content": "Go on."},
    ]
    for key in ("messages", "conversations"):
        trace = only_trace({key: listed})
        assert (authors(trace), len(trace.calls)) == (["person", "agent", "agent"], 1)


def test_a_list_of_files_is_no_conversation():
    records, [_], _ = read_all({"files": [{"name": "a.md", "content": "Hello."}]})
    assert records == []
