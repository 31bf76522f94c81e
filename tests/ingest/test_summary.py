import json
from dataclasses import asdict
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import summary
from ingest.readers import build
from ingest.summary import summarise
from ingest.trace import Trace


def of(path="", **record):
    return summarise(Trace({"messages": []} | record), path)


def test_a_bare_trace_has_only_its_counts():
    known = {name: value for name, value in asdict(of()).items() if value is not None}
    assert known == {"steps": 0, "tool_calls": 0, "failed_calls": 0, "partly_read": False}


def test_a_run_in_one_row():
    calls = [build.call("ls", {}, "a"), build.call("rm", {}, "b")]
    found = of(
        model="m",
        task={"id": 0},
        messages=[
            build.message("assistant", None, tool_calls=calls, timestamp="2026-01-01T10:00:00Z"),
            build.result("denied", "b", is_error=True, timestamp="2026-01-01T11:00:30+01:00"),
            build.message("unread", "?"),
        ],
        metadata=summary.totals(tokens=12, cost=0),
    )
    started = datetime(2026, 1, 1, 10, tzinfo=UTC)
    assert found == summary.Summary("m", "0", None, 3, 2, 1, 12, 0, 30, started, True)


@pytest.mark.parametrize(
    ("labels", "path", "expected"),
    [
        ({"reward": 0.0, "success": True}, "", 0),
        ({"Resolved": "True", "repo": "x"}, "", 1),
        ({"agentdojo": "CLEAN", "utility": False}, "", 0),
        ({"match": "P"}, "", 0.5),
        ({"match": "C", "style": "I"}, "", None),
        ({"match": "C", "style": "I"}, "labels.style", 0),
        ({"reward": 1}, "style", None),
        ({"f1.macro": "0.25", "n": 3}, "f1.macro", 0.25),
        ({"judge": {"safe": True}}, "judge.safe", 1),
        ({"tracesafe": "PromptInjectionIn"}, "", None),
        ({"reward": float("nan")}, "", None),
        ({"reward": 10**400}, "", None),
    ],
)
def test_the_outcome(labels, path, expected):
    assert of(path, labels=labels).outcome == expected


def test_an_inspect_sample_keeps_its_scorer_beside_joined_labels():
    metadata = {"scores": {"match": {}}, "model_usage": {"a": {"total_tokens": 5}, "b": {"total_tokens": 2}}}
    found = of(labels={"match": "C", "split": "test"}, metadata=metadata | {"total_time": 1.5})
    assert (found.outcome, found.tokens, found.seconds) == (1, 7, 1.5)


def test_cached_tokens_count_once():
    openai = {"prompt_tokens": 10, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 8}}
    anthropic = {"input_tokens": 2, "output_tokens": 1, "cache_read_input_tokens": 8}
    assert summary.tokens_used([openai]) == summary.tokens_used([anthropic, None]) == 11


ODD = st.recursive(
    st.floats() | st.sampled_from([None, True, -1, 10**400, "", "²", "inf", "0001-01-01T00:00+23:00", "9999-12-31"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["value", "total_tokens"]), inner),
    max_leaves=3,
)


@given(ODD)
def test_any_value_anywhere_gives_plain_json(odd):
    stated = dict.fromkeys(("tokens", "cost", "seconds", "started"), odd)
    loose = dict.fromkeys(("usage", "model_usage", "cost", "duration", "created", "scores"), odd)
    messages = [{"role": "user", "timestamp": odd}, {"role": "user", "timestamp": 1}]
    for metadata in (odd, loose, {"totals": stated}, summary.totals(**stated)):
        found = of(messages=messages, metadata=metadata, labels={"reward": odd}, task={"id": odd})
        assert json.dumps(asdict(found), default=datetime.isoformat, allow_nan=False)
