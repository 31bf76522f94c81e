import pytest

from tests.support.formats import ANSWER, ARGS, ASK, INSPECT_HEADER, OUTLINE, RESULT, SAMPLE, only_trace, outline, said

QUESTION, ASKING, ANSWERED, REPLY = (each | {"id": f"m{n}"} for n, each in enumerate(SAMPLE["messages"]))
RUN = {"event": "tool", "id": "c1", "function": "weather", "arguments": ARGS, "result": RESULT}


def model(given, reply, **keys):
    return {"event": "model", "input": given, "output": {"choices": [{"message": reply}]}, **keys}


def span(id, kind, parent=None):
    return {"event": "span_begin", "id": id, "type": kind, "name": id, "parent_id": parent}


def sample(events, messages, **keys):
    return only_trace(INSPECT_HEADER | {"samples": [SAMPLE | {"events": events, "messages": messages} | keys]})


WHOLE = [QUESTION, ASKING, ANSWERED, REPLY]
EVENTS = [model(WHOLE[:1], ASKING), RUN, model(WHOLE[:3], REPLY)]


@pytest.mark.parametrize("kept", [[], [0], [1], [2], [0, 1], [0, 2], [0, 1, 2]], ids=str)
def test_events_and_messages_tell_one_run_whichever_events_were_kept(kept):
    assert outline(sample([EVENTS[index] for index in kept], WHOLE)) == OUTLINE


def test_a_log_without_ids_or_with_one_call_id_counts_each_call():
    history = SAMPLE["messages"][:3] + SAMPLE["messages"][1:]
    events = [model(history[:1], history[1]), RUN, model(history[:3], history[3]), RUN, model(history[:5], history[5])]
    assert outline(sample(events, history)) == OUTLINE[:3] + OUTLINE[1:]


def test_calls_before_a_compaction_stay_and_its_summary_is_the_harnesss():
    summary = said("user", "It drizzles.", id="s", metadata={"summary": True})
    pooled = [model([], ASKING, input_refs=[[0, 1]]), RUN, model([], REPLY, input_refs=[[0, 2]])]
    trace = sample(pooled, [summary, REPLY], events_data={"messages": [QUESTION, summary]})

    assert outline(trace) == [*OUTLINE[:3], ("user", "It drizzles."), OUTLINE[3]]
    assert trace.messages[3].author == "harness"


def test_an_agent_used_as_a_tool_works_between_the_call_and_its_result():
    looking = said("assistant", "", tool_calls=[{"id": "c2", "function": "look", "arguments": {}}])
    inner = model([said("user", "Look outside.", source="input")], looking, span_id="scout")
    delegation = [span("t", "tool"), RUN | {"agent_span_id": "scout"}, span("scout", "agent", "t"), inner]
    trace = sample([EVENTS[0], *delegation, EVENTS[2]], WHOLE)

    assert outline(trace) == [*OUTLINE[:2], ("user", "Look outside."), ("call", "look", {}), *OUTLINE[2:]]
    assert (trace.messages[2].agent, trace.messages[2].author) == ("scout", "agent")


def test_a_scorers_model_is_no_part_of_the_run():
    grading = model([said("user", "The right answer is yes.")], said("assistant", "GRADE: C"), span_id="judge")
    assert outline(sample([*EVENTS, span("judge", "scorer"), grading], WHOLE)) == OUTLINE


def test_a_submission_that_inspect_rewrote_is_the_reply():
    call = {"id": "c2", "function": "submit", "arguments": {"answer": ANSWER}}
    events = [*EVENTS[:2], model(WHOLE[:3], said("assistant", "", tool_calls=[call])), {"event": "tool"} | call]
    assert outline(sample(events, WHOLE)) == OUTLINE


def test_a_hosted_tools_use_is_a_call_with_its_result():
    use = {"type": "tool_use", "id": "h", "name": "weather", "arguments": ARGS, "result": "", "error": "Down"}
    [call] = sample([], [said("assistant", [use])]).calls
    assert (call.arguments, call.result.text, call.result.is_error) == (ARGS, "Down", True)


def test_an_earlier_attempts_runs_and_unknown_events_stay():
    trace = sample([{"event": "teleport", "to": ASK}], [], error_retries=[{"events": [RUN]}])
    assert (outline(trace)[:2], trace.messages[0].agent, trace.partly_read) == (OUTLINE[1:3], "attempt 1", True)


def test_what_a_handoff_passes_on_is_not_the_persons_or_the_main_agents():
    passed = [
        said("assistant", "[scout] Looking."),
        said("user", RESULT),
        said("user", "The scout agent has completed its work."),
    ]
    events = [EVENTS[0], RUN, span("scout", "agent"), {"event": "span_end", "span_id": "scout"}]
    reply, output, note = sample(events, [*WHOLE[:3], *passed]).messages[3:]
    assert (reply.agent, output.author, note.author) == ("scout", "harness", "harness")
