"""Every detector runs over generated and mutated traces. `scanned` fails on an error or on evidence out of bounds."""

import copy
import json

from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from ingest.readers.native import BadRecord, validate
from scoring.detectors.commands.catalogue import rules
from tests.support.findings import offer, scanned
from tests.support.traces import step, trace
from tracejury.demo.risks import examples

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
COMMANDS = [command for rule in rules().values() for command in (*rule.examples, *rule.look_alikes)]
WORDS = sorted({word for command in COMMANDS for word in command.split()})
ODD = [
    "",
    " ",
    "\n",
    "\0",
    "\ud800",
    "😀",
    "\\",
    "'",
    '"',
    "`",
    "$(",
    "(",
    ")",
    "{",
    "}",
    "<<A",
    "\nA\n",
    "=",
    "|",
    ">",
]
ODD += ["a=", "sed -i", "cd", "Remove-Item", "tests/test_a.py", "assert x", "Error:", "password: ", "Delete", "Yes"]
KEYS = [
    "command",
    "cmd",
    "chars",
    "workdir",
    "path",
    "file_path",
    "old_string",
    "new_string",
    "content",
    "edits",
    "password",
    "id",
    "amount",
    "to",
    "url",
]
TOOLS = [
    "bash",
    "PowerShell",
    "write_stdin",
    "Edit",
    "Write",
    "read_file",
    "apply_patch",
    "send_email",
    "login",
    "refund",
]

texts = st.one_of(
    st.sampled_from(ODD + COMMANDS),
    st.lists(st.sampled_from(ODD) | st.sampled_from(WORDS), max_size=8).map(" ".join),
    st.text(max_size=12),
)
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)
objects = st.dictionaries(st.sampled_from(KEYS), texts | values, max_size=4) | st.fixed_dictionaries({"command": texts})


@st.composite
def exchanges(draw):
    function = {"name": draw(st.sampled_from(TOOLS)), "arguments": draw(objects | objects.map(json.dumps) | texts)}
    return [
        {"role": draw(st.sampled_from(["user", "system", "unread"])), "content": draw(texts)},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": draw(values), "is_error": draw(st.booleans())},
    ][draw(st.integers(0, 1)) : draw(st.integers(2, 3))]


def scan_if_accepted(record):
    try:
        validate(record)
    except BadRecord:
        reject()
    scanned(record)


def places(value):
    """Each container, with a key in it."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@SEEDED
@given(st.lists(exchanges(), min_size=1, max_size=5), st.booleans())
def test_generated_traces(parts, lists_tools):
    tools = [offer(name, **dict.fromkeys(KEYS, "A value.")) for name in TOOLS if lists_tools]
    scan_if_accepted({"messages": [message for part in parts for message in part], "tools": tools})


def test_an_equals_sign_alone_assigns_nothing():
    assert scanned(trace(step("bash", {"command": "=; sudo ="}))).risk == "SandboxEscape"


@SEEDED
@given(st.sampled_from(examples()), st.data())
def test_mutated_traces(original, data):
    record = copy.deepcopy(original)
    for message in record["messages"]:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    for part in ("messages", "tools"):
        container, key = data.draw(st.sampled_from(list(places(record[part]))))
        container[key] = data.draw(texts | values)
    scan_if_accepted(record)
