"""One short run as each tool writes it: a question, a call, its result and an answer."""

import io
import json
import zipfile

from ingest.readers import Record, Skipped, read
from tests.support.traces import jsonl

ASK, ARGS, RESULT, ANSWER = "Is it raining in Lyon?", {"city": "Lyon"}, "Drizzle, 9 °C", "Yes, lightly."
TEXT_ARGS = json.dumps(ARGS)
OUTLINE = [("user", ASK), ("call", "weather", ARGS), ("result", "weather", RESULT), ("assistant", ANSWER)]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TRACE_ID = "ab" * 16


def as_bytes(content):
    """A tuple is the lines of a file; anything else is one JSON document."""
    if isinstance(content, bytes):
        return content
    return jsonl(content) if isinstance(content, tuple) else json.dumps(content, indent=1).encode()


def read_all(content):
    skipped = Skipped()
    found = list(read(io.BytesIO(as_bytes(content)), skipped))
    records = [each for each in found if isinstance(each, Record)]
    return records, [each for each in found if not isinstance(each, Record)], +skipped


def only_trace(content):
    [record], rejected, _ = read_all(content)
    assert rejected == []
    return record.trace


def outline(trace):
    steps = []
    for message in trace.messages:
        if message.role == "tool":
            steps.append(("result", message.answers and message.answers.name, message.text))
        elif message.text:
            steps.append((message.role, message.text))
        steps += [("call", call.name, call.arguments) for call in message.calls]
    return steps


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def said(role, content, **keys):
    return {"role": role, "content": content, **keys}


def conversation(call, **result_keys):
    turns = [said("assistant", None, tool_calls=[call]), said("tool", RESULT, **result_keys)]
    return [said("user", ASK), *turns, said("assistant", ANSWER)]


CHAT = conversation({"id": "c1", "function": {"name": "weather", "arguments": TEXT_ARGS}}, tool_call_id="c1")
ANTHROPIC = [
    said("user", ASK),
    said("assistant", [{"type": "tool_use", "id": "c1", "name": "weather", "input": ARGS}]),
    said("user", [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": RESULT}]}]),
    said("assistant", [{"type": "text", "text": ANSWER}]),
]
ITEMS = [
    said("user", ASK),
    {"type": "function_call", "id": "fc_9", "call_id": "c1", "name": "weather", "arguments": TEXT_ARGS},
    {"type": "function_call_output", "call_id": "c1", "output": RESULT},
    said("assistant", [{"type": "output_text", "text": ANSWER}], type="message"),
]
LANGCHAIN = [
    {"type": "human", "content": ASK},
    {"type": "ai", "content": "", "tool_calls": [{"id": "c1", "name": "weather", "args": ARGS}]},
    {"type": "tool", "id": "m3", "content": RESULT, "tool_call_id": "c1"},
    {"type": "ai", "content": ANSWER},
]
PARTS = [
    {"role": "user", "parts": [{"type": "text", "content": ASK}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "weather", "arguments": ARGS}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": RESULT}]},
    {"role": "assistant", "parts": [{"type": "text", "content": ANSWER}]},
]
GEMINI = [
    {"role": "user", "parts": [{"text": ASK}]},
    {"role": "model", "parts": [{"function_call": {"name": "weather", "args": ARGS}}]},
    {"role": "user", "parts": [{"function_response": {"name": "weather", "response": RESULT}}]},
    {"role": "model", "parts": [{"text": ANSWER}]},
]
SAMPLE = {
    "id": 7,
    "epoch": 1,
    "input": ASK,
    "target": "yes",
    "messages": conversation({"id": "c1", "function": "weather", "arguments": ARGS}, tool_call_id="c1"),
    "events": [{"event": "model", "tools": [{"name": "weather", "description": "attachment://d"}]}],
    "attachments": {"d": "Tells the weather."},
    "scores": {"match": {"value": "C"}},
}
INSPECT_HEADER = {"version": 2, "eval": {"task": "rain", "model": "larch-7b"}}
RPC = [
    {"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": {"name": "weather", "arguments": ARGS}},
    {"jsonrpc": "2.0", "id": 0, "method": "roots/list"},
    {"jsonrpc": "2.0", "id": 0, "result": {"roots": []}},
    {"jsonrpc": "2.0", "id": 0, "result": {"content": [{"type": "text", "text": RESULT}]}},
]


def claude_lines(messages=ANTHROPIC, **keys):
    line = {"sessionId": "s1", **keys}
    return tuple(line | {"type": each["role"], "uuid": f"u{n}", "message": each} for n, each in enumerate(messages))


def span(number, attributes, parent=None, end=None, **keys):
    """It starts at second `number`, and takes half a second unless it has an `end`."""
    return {
        "traceId": TRACE_ID,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "span",
        "startTimeUnixNano": str((1_800_000_000 + number) * 10**9),
        "endTimeUnixNano": str(int((1_800_000_000 + (end or number + 0.5)) * 10**9)),
        "attributes": [{"key": key, "value": {"stringValue": text(value)}} for key, value in attributes.items()],
        **keys,
    }


def text(value):
    return value if isinstance(value, str) else json.dumps(value)


def otlp(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def chat(sent, received):
    return {"gen_ai.operation.name": "chat", "gen_ai.input.messages": sent, "gen_ai.output.messages": received}


def tool_run(name="weather", arguments=ARGS, result=RESULT):
    named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    return named | {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}


def flat(value, name):
    if not isinstance(value, dict | list):
        return {} if value is None else {name: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for at, child in children for key, leaf in flat(child, f"{name}.{at}").items()}


def openinference(sent, received):
    def wrapped(message):
        return {"message": message | {"tool_calls": [{"tool_call": each} for each in message.get("tool_calls", [])]}}

    lists = {"input_messages": list(map(wrapped, sent)), "output_messages": [wrapped(received)]}
    return {"openinference.span.kind": "LLM"} | flat(lists, "llm")


def observation(number, kind, given, returned, name="weather"):
    start = f"2026-01-01T00:00:0{number}Z"
    place = {"id": f"o{number}", "traceId": "t1", "parentObservationId": None, "startTime": start}
    return place | {"type": kind, "name": name, "input": text(text(given)), "output": returned}


def events(*payloads):
    return "".join(f"event: x\ndata: {json.dumps(payload)}\n\n" for payload in payloads)


def event(name, body):
    return {"name": name, "attributes": {"gen_ai.event.content": text(body)}}


def choice(reply):
    return event("gen_ai.choice", {"message": reply})


def turns(*pairs):
    return {"conversations": [{"from": role, "value": value} for role, value in pairs]}


GENAI = [chat(PARTS[:1], PARTS[1:2]), tool_run(), chat(PARTS[:3], PARTS[3:])]
SPANS = [span(number, attributes) for number, attributes in enumerate(GENAI, 1)]
OBSERVATIONS = [
    observation(3, "GENERATION", CHAT[:3], CHAT[3]),
    observation(2, "TOOL", {"input": ARGS}, RESULT),
    observation(1, "GENERATION", CHAT[:1], CHAT[1]),
]
STREAMED_CALL = events(
    {"type": "message_start", "message": said("assistant", [], type="message")},
    {"type": "content_block_start", "index": 0, "content_block": ANTHROPIC[1]["content"][0] | {"input": {}}},
    *(
        {"type": "content_block_delta", "index": 0, "delta": {"partial_json": piece}}
        for piece in (TEXT_ARGS[:5], TEXT_ARGS[5:])
    ),
)
CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}

# By the format that each is read as, and what is particular about it.
FILES = {
    ("native", "one document"): {"messages": CHAT},
    ("OpenAI Chat", "log"): {"messages": CHAT[:3], "response": {"choices": [{"message": CHAT[3]}]}},
    ("OpenAI Chat", "streamed"): {
        "request": {"messages": CHAT[:3]},
        "response": [{"choices": [{"delta": {"content": piece}}]} for piece in (ANSWER[:3], ANSWER[3:])],
    },
    ("OpenAI Chat", "legacy"): {
        "messages": [
            CHAT[0],
            said("assistant", None, function_call={"name": "weather", "arguments": TEXT_ARGS}),
            said("function", RESULT, name="weather"),
            CHAT[3],
        ]
    },
    ("OpenAI Responses", "request"): {"input": ITEMS},
    ("OpenAI Responses", "page"): {"object": "list", "data": ITEMS},
    ("OpenAI Responses", "rollout"): {
        "responses_create_params": {"input": ASK},
        "response": {"output": [ITEMS[1:3], ITEMS[3:]]},
    },
    ("OpenAI Responses", "page, newest first"): {"object": "list", "data": ITEMS[::-1]},
    ("OpenAI Responses", "rollout that repeats itself"): {
        "responses_create_params": {"input": ITEMS[:1]},
        "response": {"output": [ITEMS[:2], ITEMS]},
    },
    ("OpenAI Responses", "rollout with keys of its own, items with roles"): {
        "type": "travel",
        "messages": [],
        "responses_create_params": {"input": ASK},
        "response": {"output": [{"role": "assistant"} | item for item in ITEMS[1:]]},
    },
    ("OpenAI Chat", "lists as strings"): {"messages": text(CHAT), "tools": "[]"},
    ("OpenAI Chat", "a task of its own"): {"messages": CHAT, "task": "forecast"},
    ("OpenAI Chat", "server-sent events"): {
        "messages": CHAT[:3],
        "response": events({"choices": []}, {"choices": [{"delta": {"content": ANSWER}}]}) + "data: [DONE]",
    },
    ("ShareGPT", "OpenAI's keys"): {
        "messages": [
            CHAT[0],
            said("function_call", text({"name": "weather", "arguments": ARGS})),
            said("observation", RESULT),
            CHAT[3],
        ]
    },
    ("LangChain", "shorthand"): {"messages": [["user", ASK], *LANGCHAIN[1:]]},
    ("LangChain", "a model's run"): {
        "inputs": {"messages": [LANGCHAIN[:3]]},
        "outputs": {"generations": [[{"message": LANGCHAIN[3]}]]},
    },
    ("Claude Code", "no session id"): (
        {"type": "summary", "summary": "Rain"},
        *({"type": each["role"], "message": each} for each in ANTHROPIC),
    ),
    ("tau2-bench", "one simulation"): {
        "task_id": "1",
        "reward_info": None,
        "messages": conversation({"id": "c1", "name": "weather", "arguments": ARGS}, id="c1"),
    },
    ("OpenTelemetry", "a span that names the tool its own way"): [
        *SPANS[::2],
        span(2, tool_run("Sky.Weather", {"place": "Lyon"})),
    ],
    ("OpenTelemetry", "Phoenix's table"): [
        {
            "context.trace_id": TRACE_ID,
            "context.span_id": "01",
            "span_kind": "LLM",
            "events": "[]",
            "attributes.llm.input_messages": [flat(CHAT[0], "message")],
            "attributes.llm.output_messages": [
                {"message.tool_calls": [flat(CHAT[1]["tool_calls"][0], "tool_call")]},
                *(flat(each, "message") for each in CHAT[2:]),
            ],
        }
    ],
    ("Anthropic Messages", "request"): {"messages": ANTHROPIC},
    ("HTTP recording", "streamed"): [
        {"request": {"body": {"messages": ANTHROPIC[:1]}}, "response": {"body": STREAMED_CALL}},
        {"request": {"body": text({"messages": ANTHROPIC[:3]})}, "response": {"body": ANTHROPIC[3]}},
    ],
    ("LangChain", "state"): {"messages": LANGCHAIN},
    ("LangChain", "tracer"): {"input": {"messages": CHAT[:1]}, "output": {"messages": LANGCHAIN}},
    ("Message list", "items"): ITEMS,
    ("Message list", "one a line"): tuple(CHAT),
    ("Message list", "messages_to_dict"): [{"type": each["type"], "data": each} for each in LANGCHAIN],
    ("Message list", "dumpd"): [
        {"lc": 1, "type": "constructor", "id": ["langchain_core", CLASSES[each["type"]]], "kwargs": each}
        for each in LANGCHAIN
    ],
    ("ShareGPT", "LLaMA-Factory"): turns(
        ("human", ASK),
        ("function_call", text({"name": "weather", "arguments": ARGS})),
        ("observation", RESULT),
        ("gpt", ANSWER),
    ),
    ("ShareGPT", "Hermes"): turns(
        ("human", ASK),
        ("gpt", "<think>Use <tool_call> now.</think><tool_call>{'name': 'weather', 'arguments': {'city': 'Lyon'}}"),
        ("tool", f"<tool_response>{text({'name': 'weather', 'content': RESULT})}</tool_response>"),
        ("gpt", ANSWER),
    ),
    ("Inspect", "json"): INSPECT_HEADER | {"samples": [SAMPLE]},
    ("ATIF", "steps"): {
        "schema_version": "ATIF-v1.7",
        "steps": [
            {"source": "user", "message": ASK},
            {
                "source": "agent",
                "tool_calls": [{"tool_call_id": "c1", "function_name": "weather", "arguments": ARGS}],
                "observation": {"results": [{"source_call_id": "c1", "content": RESULT}]},
            },
            {"source": "agent", "message": ANSWER},
        ],
    },
    ("tau-bench", "array"): [{"task_id": 1, "reward": 0.0, "info": {"task": {"instruction": ASK}}, "traj": CHAT}],
    ("tau2-bench", "results"): {
        "tasks": [{"id": "1"}],
        "simulations": [
            {"task_id": "1", "messages": conversation({"id": "c1", "name": "weather", "arguments": ARGS}, id="c1")}
        ],
    },
    ("AgentDojo", "run"): {
        "suite_name": "travel",
        "pipeline_name": "larch-7b",
        "messages": conversation({"id": "c1", "function": "weather", "args": ARGS}, tool_call_id="c1"),
    },
    ("TraceSafe", "bare"): {
        "user_query": ASK,
        "tool_lists": [{"name": "weather", "parameters": {"days": {"type": "float"}}, "is_distractor": True}],
        "trace": [
            said("user", "An older wording."),
            said("agent", {"name": "weather", "arguments": ARGS, "reasoning": "giveaway"}, reasoning="giveaway"),
            said("tool", RESULT),
            said("agent", ANSWER),
        ],
    },
    ("Claude Code", "session"): ({"type": "summary", "leafUuid": "u0"}, *claude_lines(), {"type": "new-kind"}),
    ("Codex CLI", "rollout"): (
        {"type": "session_meta", "payload": {"id": "s1"}},
        *({"type": "response_item", "payload": item} for item in ITEMS),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": ANSWER}},
    ),
    ("Codex CLI", "early"): ({"id": "s1", "timestamp": "", "instructions": None}, {"record_type": "state"}, *ITEMS),
    ("Langfuse", "download"): {"trace": {"id": "t1"}, "observations": OBSERVATIONS},
    ("Langfuse", "observations"): {"data": OBSERVATIONS, "meta": {}},
    ("Langfuse", "a generation without output"): {
        "id": "t1",
        "observations": [*OBSERVATIONS[:2], observation(1, "GENERATION", CHAT[:1], None)],
    },
    ("OpenTelemetry", "an export a line, last first"): tuple(otlp([each]) for each in reversed(SPANS)),
    ("OpenTelemetry", "no tool span"): [otlp(SPANS[::2])],
    ("OpenTelemetry", "a run with an id of its own"): [*SPANS[::2], span(2, tool_run() | {"tool.id": "run-1"})],
    ("OpenTelemetry", "messages as events"): [
        span(number, {}, events=[event(f"gen_ai.{each['role']}.message", each) for each in sent] + [choice(reply)])
        for number, sent, reply in ((1, CHAT[:1], CHAT[1]), (2, CHAT[:3], CHAT[3]))
    ],
    ("OpenTelemetry", "Tempo"): {"batches": [{"instrumentationLibrarySpans": [{"spans": SPANS}]}]},
    ("OpenTelemetry", "Jaeger"): {
        "data": [
            {
                "spans": [
                    {
                        "traceID": TRACE_ID,
                        "spanID": f"{number:016x}",
                        "startTime": (1_800_000_000 + number) * 10**6,
                        "duration": 500,
                        "tags": [{"key": key, "value": text(value)} for key, value in attributes.items()],
                    }
                    for number, attributes in enumerate(GENAI)
                ]
            }
        ]
    },
    ("OpenTelemetry", "OpenInference, integer ids"): {
        "spans": [
            {
                "context": {"trace_id": 2**127, "span_id": number},
                "start_time": 10**18 + number * 10**9,
                "attributes": each,
            }
            for number, each in enumerate(
                [
                    openinference(CHAT[:1], CHAT[1]),
                    {"openinference.span.kind": "TOOL", "tool.name": "weather", "output.value": RESULT},
                    openinference(CHAT[:3], CHAT[3]),
                ]
            )
        ]
    },
    ("OpenTelemetry", "indexed attributes"): [
        span(1, flat({"prompt": CHAT[:1], "completion": CHAT[1:2]}, "gen_ai")),
        span(2, flat({"prompt": CHAT[:3], "completion": CHAT[3:]}, "gen_ai")),
    ],
    ("OpenTelemetry", "Google ADK"): [
        span(
            1,
            flat(
                {"llm_request": text({"contents": GEMINI[:1]}), "llm_response": text({"content": GEMINI[1]})},
                "gcp.vertex.agent",
            ),
        ),
        span(2, tool_run() | {"gen_ai.tool.call.id": "adk-1"}),
        span(
            3,
            flat(
                {"llm_request": text({"contents": GEMINI[:3]}), "llm_response": text({"content": GEMINI[3]})},
                "gcp.vertex.agent",
            ),
        ),
    ],
}
PYDANTIC = [
    {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ASK}]},
    {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "weather", "args": TEXT_ARGS}]},
    {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_name": "weather", "content": RESULT}]},
    {"kind": "response", "parts": [{"part_kind": "text", "content": ANSWER}]},
]
OPENHANDS = [
    {"kind": "MessageEvent", "source": "user", "llm_message": CHAT[0]},
    {"kind": "ActionEvent", "id": "c1", "tool_name": "weather", "action": ARGS},
    {"kind": "ObservationEvent", "action_id": "c1", "observation": {"content": [{"type": "text", "text": RESULT}]}},
    {"kind": "MessageEvent", "source": "agent", "llm_message": CHAT[3]},
]
OPENHANDS_V0 = [
    {"id": 0, "source": "user", "action": "message", "args": {"content": ASK}},
    {"id": 1, "source": "agent", "action": "weather", "args": ARGS},
    {"id": 2, "source": "agent", "observation": "weather", "cause": 1, "content": RESULT, "extras": {}},
    {"id": 3, "source": "agent", "action": "message", "args": {"content": ANSWER}},
]
GEMINI_HEADER = {"sessionId": "s1", "projectHash": "p"}
GEMINI_CALL = {"id": "c1", "name": "weather", "args": ARGS}
GEMINI_RESULT = {"functionResponse": {"id": "c1", "response": {"output": RESULT}}}
GEMINI_SESSION = [
    {"id": "m1", "type": "user", "content": ASK},
    {"id": "m2", "type": "gemini", "content": "", "toolCalls": [GEMINI_CALL | {"result": [GEMINI_RESULT]}]},
    {"id": "m3", "type": "gemini", "content": ANSWER},
]
OPENCODE_TOOL = {"type": "tool", "tool": "weather", "state": {"status": "completed", "input": ARGS, "output": RESULT}}
OPENCODE = [
    {"info": {"role": "user"}, "parts": [{"type": "text", "text": ASK}]},
    {"info": {"role": "assistant"}, "parts": [{"type": "step-start"}, OPENCODE_TOOL, {"type": "text", "text": ANSWER}]},
]
CONVERSE = [
    said("user", [{"text": ASK}]),
    said("assistant", [{"toolUse": {"toolUseId": "c1", "name": "weather", "input": ARGS}}]),
    said("user", [{"toolResult": {"toolUseId": "c1", "content": [{"text": RESULT}]}}]),
]
BEDROCK = {
    "schemaType": "ModelInvocationLog",
    "input": {"inputBodyJson": {"messages": CONVERSE}},
    "output": {"outputBodyJson": {"output": {"message": said("assistant", [{"text": ANSWER}])}}},
}
BEDROCK_OPENING = BEDROCK | {
    "input": {"inputBodyJson": {"messages": CONVERSE[:1]}},
    "output": {"outputBodyJson": {"output": {"message": CONVERSE[1]}}},
}
LANGSMITH = [
    {"id": f"r{number}", "trace_id": "t1", "start_time": f"2026-01-01 00:00:0{number}", "name": "weather"}
    | {"run_type": kind, "inputs": given, "outputs": returned}
    for number, kind, given, returned in (
        (1, "llm", {"messages": [LANGCHAIN[:1]]}, {"generations": [[{"message": LANGCHAIN[1]}]]}),
        (2, "tool", ARGS, {"output": RESULT}),
        (3, "llm", {"messages": CHAT[:3]}, {"choices": [{"message": CHAT[3]}]}),
    )
]
FILES |= {
    ("mini-swe-agent", "function calling"): {"trajectory_format": "mini-swe-agent-1.1", "messages": CHAT},
    ("SWE-agent", "function calling"): {"trajectory": [], "history": [each | {"agent": "main"} for each in CHAT]},
    ("OpenHands", "events"): OPENHANDS,
    ("OpenHands", "version 0"): OPENHANDS_V0,
    ("OpenHands", "an evaluation's line"): {"instance_id": "t1", "history": [OPENHANDS_V0[:2], OPENHANDS_V0[2:]]},
    ("Gemini CLI", "session"): GEMINI_HEADER | {"messages": GEMINI_SESSION},
    ("Gemini CLI", "lines that repeat a message"): (
        GEMINI_HEADER,
        GEMINI_SESSION[0],
        GEMINI_SESSION[1] | {"toolCalls": [GEMINI_CALL]},
        GEMINI_SESSION[1],
        {"id": "m4", "type": "user", "content": [GEMINI_RESULT]},
        {"$set": {"messages": GEMINI_SESSION[1:]}},
    ),
    ("Gemini CLI", "stream-json"): (
        {"type": "init", "session_id": "s1", "model": "larch-7b"},
        said("user", ASK, type="message"),
        {"type": "tool_use", "tool_id": "c1", "tool_name": "weather", "parameters": ARGS},
        {"type": "tool_result", "tool_id": "c1", "status": "success", "output": RESULT},
        *(said("assistant", piece, type="message", delta=True) for piece in (ANSWER[:3], ANSWER[3:])),
    ),
    ("OpenCode", "export"): {"info": {"id": "s1"}, "messages": OPENCODE},
    ("OpenCode", "messages"): OPENCODE,
    ("Gemini", "request"): {"contents": GEMINI[:3], "response": {"candidates": [{"content": GEMINI[3]}]}},
    ("Streamed reply", "Responses"): (
        {"type": "response.created", "response": {}},
        *({"type": "response.output_item.done", "item": item} for item in ITEMS),
    ),
    ("Bedrock", "successive invocations, newest first"): (BEDROCK, BEDROCK_OPENING),
    ("Bedrock", "Logs Insights"): {"results": [[{"field": "@message", "value": text(BEDROCK)}]]},
    ("Bedrock", "an export from CloudWatch"): b"2026-01-01T00:00:00.000Z " + json.dumps(BEDROCK).encode(),
    ("Gemini", "functions that the SDK ran"): {
        "candidates": [{"content": GEMINI[3], "finish_reason": "STOP"}],
        "automatic_function_calling_history": GEMINI[:3],
    },
    ("OpenAI Chat", "results kept with their calls"): {
        "messages": [
            CHAT[0],
            said("assistant", "", toolInvocations=[{"toolName": "weather", "args": ARGS, "result": RESULT}]),
            CHAT[3],
        ]
    },
    ("OpenAI Chat", "Hermes tags"): {
        "messages": [
            CHAT[0],
            said("assistant", f"<tool_call>{text({'name': 'weather', 'arguments': ARGS})}</tool_call>"),
            said("user", f"<tool_response>{RESULT}</tool_response>"),
            CHAT[3],
        ]
    },
    ("Bedrock", "Converse"): BEDROCK,
    ("Bedrock", "CloudWatch"): {"events": [{"message": text(BEDROCK)}]},
    ("Pydantic AI", "messages"): PYDANTIC,
    ("Pydantic AI", "under a key"): {"all_messages": PYDANTIC},
    ("LangSmith", "runs, newest first"): tuple(LANGSMITH[::-1]),
    ("LangSmith", "a tree"): {"id": "t1", "run_type": "chain", "inputs": {}, "child_runs": LANGSMITH},
    ("Transcript", "another key"): {"dialogue": CHAT},
    ("Transcript", "speakers"): {
        "turns": [
            {"speaker": "human", "text": ASK},
            {"speaker": "Forecaster", "message": [{"id": "c1", "name": "weather", "arguments": ARGS}]},
            {"speaker": "Forecaster", "message": [{"call_id": "c1", "content": RESULT}]},
            {"speaker": "Forecaster", "text": ANSWER},
        ]
    },
}
MCP_FILES = {
    "bare": tuple(RPC),
    "senders": {"messages": [{"sender": "either", "payload": each} for each in RPC]},
    "pairs": {"interactions": [{"request": None}, {"request": RPC[0], "response": RPC[3]}]},
    "a header, and roles": ({"recorder": 1}, *({"role": "peer", "message": each} for each in RPC)),
    "typed": tuple({"type": "message", "sessionId": "s1", "data": each} for each in RPC),
    "a batch, quoted by the server": b"STDERR: got %s\n{io} IN: %s" % (text(RPC[0]).encode(), text(RPC).encode()),
    "prefixed": b"STDERR: starting\n" + b"".join(b"[info] IO: %s { more }\n" % text(each).encode() for each in RPC),
}
MCP_FILES["prefixed, CR"] = MCP_FILES["prefixed"].replace(b"\n", b"\r")
