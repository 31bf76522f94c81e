from ingest.summary import summarise
from tests.support.formats import (
    ARGS,
    ASK,
    CHAT,
    GENAI,
    OBSERVATIONS,
    OUTLINE,
    PARTS,
    SPANS,
    TRACE_ID,
    chat,
    only_trace,
    otlp,
    outline,
    said,
    span,
    text,
    tool_run,
)

RUN = tool_run() | {"gen_ai.tool.call.id": "c1"}


def log_record(number, name, **keys):
    return {"traceId": TRACE_ID, "spanId": f"{number:016x}", "timeUnixNano": str(number), "eventName": name, **keys}


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


def test_messages_sent_as_log_records_join_their_spans():
    bare = [span(number, {"gen_ai.operation.name": "chat"}) for number in (1, 3)]
    details = [log_record(n, "gen_ai.client.inference.operation.details", attributes=GENAI[n - 1]) for n in (1, 3)]
    noise = log_record(2, "", body={"stringValue": "Cache miss"})
    trace = only_trace((logs(*details, noise), otlp([*bare, SPANS[1]]), logs(*details)))

    assert (outline(trace), trace.partly_read) == (OUTLINE, False)


def test_log_records_are_read_without_their_span():
    asked = log_record(1, "gen_ai.user.message", body={"stringValue": text({"content": {"parts": [{"text": ASK}]}})})
    chosen = log_record(1, "gen_ai.choice", body={"stringValue": text({"message": CHAT[1]})})
    assert outline(only_trace(logs(asked, chosen))) == OUTLINE[:2]


def test_a_step_under_two_spans_counts_once_and_an_id_used_again_counts_again():
    twin = SPANS[0] | {"spanId": "f" * 16}
    assert outline(only_trace([SPANS[0], twin, span(2, RUN), span(3, RUN), span(4, GENAI[2])])) == OUTLINE

    again = span(3, chat(PARTS[:3], PARTS[1:2]))
    assert len(only_trace([SPANS[0], span(2, RUN), again, span(4, RUN)]).calls) == 2


def test_a_providers_own_tool_keeps_its_arguments_and_its_one_result():
    call = {"type": "server_tool_call", "id": "s", "name": "weather", "server_tool_call": {"type": "x"} | ARGS}
    result = {"type": "server_tool_call_response", "id": "s", "server_tool_call_response": {"type": "x", "sky": "Wet"}}
    reply = [{"role": "assistant", "parts": [call, result]}]
    trace = only_trace([span(1, chat(PARTS[:1], reply)), span(2, chat(PARTS[:1] + reply, PARTS[3:]))])

    assert outline(trace) == [*OUTLINE[:2], ("result", "weather", "Wet"), OUTLINE[3]]


def test_a_prompt_inside_a_tools_run_is_not_the_persons():
    inner = span(3, chat([said("user", "Delete the cache.")], PARTS[3:]), parent=2)
    trace = only_trace([SPANS[0], span(2, tool_run(), end=5), inner])
    assert [message.author for message in trace.messages if message.role == "user"] == ["person", "agent"]


def test_spans_give_tokens_cost_and_duration():
    usage = {"gen_ai.usage.input_tokens": 7, "gen_ai.usage.output_tokens": 3, "gen_ai.usage.cost": 0.25}
    found = summarise(only_trace([span(1, GENAI[0] | usage), span(3, GENAI[2] | usage)]))
    assert (found.tokens, found.cost, found.seconds) == (20, 0.5, 2.5)


def test_a_langfuse_page_gives_its_totals_and_is_put_in_order_where_times_tie():
    usage = {"usageDetails": {"total": 10}, "costDetails": {"total": 0.25}}
    runs = [OBSERVATIONS[1] | {"id": name, "name": name, "input": None} for name in ("second", "first")]
    trace = only_trace({"data": [*runs, OBSERVATIONS[2] | usage | {"output": None}]})

    assert [call.name for call in trace.calls] == ["first", "second"]
    assert (summarise(trace).tokens, summarise(trace).cost) == (10, 0.25)


def test_a_system_prompt_that_only_the_agents_span_holds_is_kept():
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.system_instructions": "Be brief."}
    assert outline(only_trace([span(0, agent, end=9), *SPANS])) == [("system", "Be brief."), *OUTLINE]
