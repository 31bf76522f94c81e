"""Every text in a source record is in the trace, in a named and counted skip, or in a rejection."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.readers import Skipped
from ingest.readers.leftovers import count_left_out
from tests.support.formats import FILES, MCP_FILES, read_all

CANARY = "The heron 7f3a sings"
EVERY = {" ".join(name): content for name, content in FILES.items()} | MCP_FILES
EVERY = {name: content for name, content in EVERY.items() if not isinstance(content, bytes)}
PLANTS = [CANARY, [CANARY], {"type": "later_kind", "says": CANARY}, json.dumps({"says": CANARY})]


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for child in value.values() if isinstance(value, dict) else value:
            yield from containers(child)


def accounts(content, like):
    """Whether the canary was kept, and otherwise what was said of the file."""
    records, rejected, skipped = read_all(tuple(content) if isinstance(like, tuple) else content)
    kept = any(CANARY in json.dumps(record.trace.record) for record in records)
    return kept, rejected, skipped


@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=25)
@given(data=st.data())
def test_a_text_planted_anywhere_is_kept_counted_or_rejected(name, data):
    source = json.loads(json.dumps(EVERY[name]))
    _, _, skipped_before = accounts(source, EVERY[name])
    places = list(containers(source))
    place = places[data.draw(st.integers(0, len(places) - 1))]
    plant = data.draw(st.sampled_from(PLANTS))
    if isinstance(place, list):
        place.insert(data.draw(st.integers(0, len(place))), plant)
    else:
        place[data.draw(st.sampled_from(["later_field", *place]))] = plant

    kept, rejected, skipped = accounts(source, EVERY[name])
    assert kept or rejected or skipped - skipped_before


def test_only_texts_that_are_gone_are_counted_under_their_field():
    source = {"id": "a1", "parts": ["One line", json.dumps({"inner": "Two lines"})], "aside": {"note": "Left out"}}
    count_left_out(source, {"content": "One line\nTwo lines"}, skipped := Skipped())
    assert skipped == {"texts under “note”": 1}
