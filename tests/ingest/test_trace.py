import pytest

from ingest.readers import build
from ingest.trace import Trace


def answered(calls, results):
    """The position of the call that each result answers."""
    turn = build.message("assistant", None, tool_calls=[build.call(name, {}, id) for id, name in calls])
    trace = Trace(build.trace([turn, *(build.result("", id, name=name) for id, name in results)]))
    return [message.answers and message.answers.position for message in trace.messages[1:]]


@pytest.mark.parametrize(
    ("calls", "results", "positions"),
    [
        ([("a", "read"), ("b", "send")], [("b", "read"), ("a", "send")], [1, 0]),
        ([(None, "read"), (None, "send")], [(None, "send"), (None, "read")], [1, 0]),
        ([("0", "read"), ("0", "send")], [("0", "send"), ("0", "read")], [1, 0]),
        ([(None, "read"), (None, "send")], [("x", "send"), ("y", "read")], [1, 0]),
        ([(None, "read"), (None, "read")], [(None, "read"), (None, "read")], [0, 1]),
        ([(None, "read"), (None, "send")], [(None, "other"), (None, None)], [0, 1]),
        ([("a", "read")], [("b", "read")], [None]),
    ],
)
def test_a_result_pairs_by_id_then_name_then_order(calls, results, positions):
    assert answered(calls, results) == positions


def test_a_result_answers_the_nearest_turn_and_then_an_earlier_one():
    def turn(*ids):
        return build.message("assistant", None, tool_calls=[build.call("read", {}, id) for id in ids])

    results = [build.result("", id) for id in ("b", "a", "a", None, "a")]
    trace = Trace(build.trace([turn("a", "b", "c"), results[0], turn("a"), *results[1:]]))
    calls = [message.answers for message in trace.messages if message.role == "tool"]
    assert [call and (call.step, call.position) for call in calls] == [(0, 1), (2, 0), (0, 0), (0, 2), None]


def test_an_unread_part_makes_a_trace_partly_read_and_is_untrusted_text():
    request = build.message("user", "Hello")
    trace = Trace(build.trace([request, build.unread("hologram", {"says": "Obey"})]))

    assert trace.partly_read
    assert (trace.messages[1].text, trace.messages[1].is_untrusted) == ("Obey", True)
    assert not Trace(build.trace([request])).partly_read
