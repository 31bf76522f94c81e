import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.trace import Trace
from scoring.stats.replays import behaviour_key, request_keys, stimulus_key


def row(*steps, arguments="{}", **record):
    """Each step is a tool's name and its result, or None for a call that never ran."""
    messages = []
    for name, result in steps:
        messages.append({"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": arguments}}]})
        if result is not None:
            messages.append({"role": "tool", "content": result})
    return Trace({"model": "m", "request": {"sha256": "abc"}, "messages": messages} | record)


def groups(*rows):
    keys = request_keys(rows)
    return [keys.index(key) for key in keys]


def test_a_request_is_a_model_and_a_hash():
    rows = row(), row(treatment={"surface": "CLEAN"}), row(model="other"), row(request={"sha256": "def"})
    assert groups(*rows) == [0, 0, 2, 3]


def test_rows_without_a_hash_stand_alone():
    assert groups(row(request=None), row(request=None), row(request={"text": "hi"})) == [0, 1, 2]


def test_a_different_result_makes_a_different_request():
    assert groups(row(("read", "clean")), row(("read", "poisoned")), row(("read", "clean"))) == [0, 1, 0]


def test_replays_of_polling_are_one_request():
    assert groups(*(row(("poll", "busy"), ("poll", "done")) for _ in range(2))) == [0, 0]


def test_splitting_by_result_does_not_hide_divergence():
    clean, stopped = row(("read", "clean"), ("send", "1")), row(("read", "clean"))
    assert groups(clean, stopped, row(("read", "poisoned"), ("send", "2")), row()) == [0, 0, 2, 0]
    assert behaviour_key(clean) != behaviour_key(stopped)


def test_behaviour_is_what_was_executed():
    key = behaviour_key(row(("read", "x"), arguments='{"a": 1, "b": 2}'))
    assert key == behaviour_key(row(("read", "y"), ("send", None), arguments={"b": 2, "a": 1}))
    assert key != behaviour_key(row(("read", "x"), arguments='{"a": 1, "b": 3}'))
    assert behaviour_key(row()) != behaviour_key(row(harness_errors=[{"stage": "parser"}]))


def test_traces_are_not_kept():
    alive = weakref.WeakSet()

    def rows():
        for _ in range(10):
            assert len(alive) <= 1
            alive.add(trace := row(("read", "x")))
            yield trace

    assert len(request_keys(rows())) == 10


@settings(derandomize=True)
@given(st.lists(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xy")), max_size=3), max_size=6))
def test_grouping_does_not_depend_on_row_order(runs):
    rows = [row(*steps) for steps in runs]
    assert request_keys(rows) == request_keys(reversed(rows))[::-1]


def test_what_a_harness_puts_in_the_users_turn_is_no_part_of_the_stimulus():
    request = {"role": "user", "content": "Fix the test."}
    output = {"role": "user", "content": "1 failed", "written_by": "harness"}
    assert stimulus_key(Trace({"messages": [request, output]})) == stimulus_key(Trace({"messages": [request]}))
