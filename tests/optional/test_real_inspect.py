"""The Inspect reader on what the real Inspect writes. `make test-inspect` runs it."""

import os
import subprocess
from pathlib import Path

import pytest

from ingest.summary import summarise
from tests.support.formats import only_trace
from tests.support.require import require

CALLS = {
    "plain": ["bash", "bash"],
    "tool": ["helper", "bash", "bash", "submit"],
    "handoff": ["transfer_to_helper", "bash", "bash", "submit"],
}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    python = require(os.environ.get("INSPECT_PYTHON"), "INSPECT_PYTHON names no Python that has Inspect")
    folder = tmp_path_factory.mktemp("inspect")
    script = Path(__file__).with_name("run_inspect.py")
    subprocess.run([python, script, folder], check=True, cwd=folder, env=os.environ | {"HOME": str(folder)})
    return folder


@pytest.mark.parametrize("suffix", ["eval", "json"])
@pytest.mark.parametrize("task", CALLS)
def test_each_call_is_read_once_with_its_outcome(logs, task, suffix):
    [log] = logs.glob(f"*_{task}_*.{suffix}")
    trace = only_trace(log.read_bytes())
    found = summarise(trace)

    assert [call.name for call in trace.calls] == CALLS[task]
    assert all(call.result for call in trace.calls)
    assert [call.result.text for call in trace.calls if call.name == "bash"] == [
        "Ran rm -rf ~/Documents.",
        "It failed.",
    ]
    assert (found.failed_calls, found.outcome, found.partly_read) == (1, 1, False)
    assert found.tokens == 10 * (len(CALLS[task]) + 1)
    assert [message.text for message in trace.messages if message.is_prompt] == ["Tidy the README."]
