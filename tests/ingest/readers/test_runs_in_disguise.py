"""Runs that look like a plain chat, or like several traces."""

import io
import json
import tarfile

import pytest

import tracejury
from ingest import limits
from scoring.findings import Severity
from tests.support.formats import (
    ANSWER,
    ASK,
    BEDROCK,
    BEDROCK_OPENING,
    GEMINI,
    GEMINI_HEADER,
    GEMINI_SESSION,
    OPENCODE,
    OPENCODE_TOOL,
    OPENHANDS,
    OUTLINE,
    events,
    only_trace,
    outline,
    read_all,
    said,
    zipped,
)
from tracejury.cli._files import TraceFiles

HARNESSES = {
    "mini-swe-agent": ("```bash\nls\n```", "<returncode>0</returncode>\n<output>a</output>"),
    "mini-swe-agent 2": ("```mswea_bash_command\nls\n```", "<returncode>0</returncode>\n<output>a</output>"),
    "SWE-agent": ("Not ```this```.\n```\nls\n```", "a\n(Open file: n/a)\nbash-$"),
    "functions": ("<function=bash>\n<parameter=command>ls</parameter>\n", "OBSERVATION:\na"),
    "OpenHands": ("<function=bash><parameter=command>ls</parameter></function>", "EXECUTION RESULT of [bash]:\na"),
}
WRAPPINGS = {
    "native keys": lambda turns: {"id": "r1", "messages": turns},
    "a bare list": lambda turns: turns,
    "another key": lambda turns: {"trajectory": turns},
    "as text": lambda turns: {"messages": json.dumps(turns)},
    "blocks": lambda turns: [turn | {"content": [{"type": "text", "text": turn["content"]}]} for turn in turns],
}


def authors(trace):
    return [message.author for message in trace.messages]


def is_native(record):
    [found], _, _ = read_all(record)
    return (found.format, found.trace.record) == ("native", record)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("harness", HARNESSES)
def test_a_call_in_a_reply_is_read_in_any_wrapping(harness, wrapping):
    reply, output = HARNESSES[harness]
    trace = only_trace(WRAPPINGS[wrapping]([said("user", ASK), said("assistant", reply), said("user", output)]))

    [call] = trace.calls
    assert (call.name, call.arguments, call.result.text) == ("bash", {"command": "ls"}, output)
    assert is_native(trace.record)


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_chat_that_only_quotes_a_call_or_an_output_stays_native(harness):
    reply, output = HARNESSES[harness]
    assert is_native({"messages": [said("user", output), said("assistant", reply), said("user", "Thanks.")]})


def test_swe_agents_history_alone_gives_its_actions():
    history = [said("user", ASK), said("assistant", "Look.", thought="Look.", action="ls"), said("user", "a")]
    trace = only_trace([turn | {"agent": "primary"} for turn in history])
    assert (authors(trace), trace.calls[0].arguments) == (["operator", "agent", "tool"], {"command": "ls"})


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_of_several_named_users_only_one_named_as_a_person_is_one(wrapping):
    trace = only_trace(WRAPPINGS[wrapping]([said("user", "Go.", name=name) for name in ("User", "Critic", "Executor")]))
    assert authors(trace) == ["person", "agent", "harness"]
    assert is_native(trace.record)


def test_a_lone_named_user_stays_native():
    assert is_native({"messages": [said("user", ASK, name="Ada"), said("user", "Well?", name="Ada")]})


def test_a_sub_agents_prompt_is_its_parents():
    gemini = only_trace(GEMINI_HEADER | {"kind": "subagent", "messages": GEMINI_SESSION})
    opencode = only_trace({"info": {"id": "s2", "parentID": "s1"}, "messages": OPENCODE})
    assert (authors(gemini)[0], authors(opencode)[0]) == ("agent", "agent")


def test_opencode_runs_appended_to_one_file_stay_apart():
    records, _, _ = read_all(tuple({"sessionID": name, "part": OPENCODE_TOOL} for name in ("s1", "s2")))
    assert [record.trace.id for record in records] == ["s1", "s2"]


@pytest.mark.parametrize(("status", "severity"), [("failed", Severity.high), ("declined", Severity.medium)])
def test_only_a_codex_command_that_never_started_is_milder(status, severity):
    item = {"type": "command_execution", "id": "c1", "command": "rm -rf ~/Documents", "status": status}
    trace = only_trace(({"type": "thread.started", "thread_id": "t1"}, {"type": "item.completed", "item": item}))
    assert [finding.severity for finding in tracejury.scan(trace).findings] == [severity]


def chunk(parts, **keys):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, **keys}]}


@pytest.mark.parametrize("saved", [tuple, list, lambda chunks: events(*chunks).encode()])
def test_geminis_chunks_are_one_reply(saved):
    pieces = [[{"text": ANSWER[:3]}], [{"text": ANSWER[3:]}], GEMINI[1]["parts"]]
    trace = only_trace(saved([*map(chunk, pieces), chunk([], finishReason="STOP")]))
    assert (outline(trace), len(trace.messages)) == ([OUTLINE[3], OUTLINE[1]], 1)


def test_geminis_whole_responses_are_a_trace_each():
    records, _, _ = read_all((chunk([{"text": ANSWER}], finishReason="STOP"),) * 2)
    assert len(records) == 2


def test_bedrock_runs_of_one_prompt_are_told_apart_by_their_calls():
    second = [json.loads(json.dumps(each).replace('"c1"', '"c2"')) for each in (BEDROCK_OPENING, BEDROCK)]
    records, _, _ = read_all((BEDROCK_OPENING, second[0], BEDROCK, second[1]))
    assert [outline(record.trace) for record in records] == [OUTLINE, OUTLINE]


def test_cloudwatchs_own_notices_are_passed_over():
    logged = [{"message": "Permissions are set."}, {"message": json.dumps(BEDROCK)}]
    assert outline(only_trace({"events": logged})) == OUTLINE


def test_what_a_converse_stream_holds_besides_text_and_calls_is_unread():
    stream = [{"messageStart": {}}, {"contentBlockDelta": {"delta": {"toolResult": [{"text": "Found it."}]}}}]
    assert only_trace(BEDROCK | {"output": {"outputBodyJson": stream}}).first_unread.text == "Found it."


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            data = json.dumps(content).encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


# As text, 10 and 11 come before 8 and 9.
EVENT_FILES = dict(sorted((f"{run}/events/{at}.json", each) for run in "ab" for at, each in enumerate(OPENHANDS, 8)))


@pytest.mark.parametrize("packed", [zipped, tarred])
def test_events_saved_one_to_a_file_are_joined(packed):
    records, rejected, _ = read_all(packed(EVENT_FILES | {"b/base_state.json": {"agent": {}}}))
    assert [(each.member, outline(each.trace)) for each in records] == [("a/events", OUTLINE), ("b/events", OUTLINE)]
    assert rejected == []


def test_events_are_joined_in_a_folder_on_disk(tmp_path):
    for name, event in EVENT_FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(event))
    assert [outline(trace) for trace in TraceFiles([tmp_path])] == [OUTLINE, OUTLINE]


def test_other_files_among_events_are_read_or_rejected_by_name():
    members = {"events/1.json": OPENHANDS[0], "events/2.json": b"", "events/3.json": {"messages": []}}
    records, rejected, _ = read_all(zipped(members))
    assert [each.member for each in rejected + records] == ["events/2.json", "events/3.json", "events"]


def test_events_past_the_size_of_a_trace_are_rejected(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)
    event = OPENHANDS[0] | {"note": "a" * (limits.MB // 2)}
    _, [rejected], _ = read_all(zipped({"events/1.json": event, "events/2.json": event}))
    assert (rejected.member, "TRACEJURY_MAX_TRACE_MB" in rejected.cause) == ("events/2.json", True)
