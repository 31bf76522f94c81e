import re

import pytest
from django.conf import settings

from reviewer.codebooks.forms import Question
from scoring.codebooks.predicates import Choice, Kind, Predicate


def keys_of(values, kind=Kind.ONE):
    predicate = Predicate("asked", "Which?", kind=kind, choices=tuple(map(Choice, values)))
    return [option.key for option in Question(predicate, [], None).options]


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        ([0, 1, 2, 3], "0123c"),
        (["0", "1", "2"], "012c"),
        ([3, 2, 1], "3210"),
        ([-1, 0, 1], "a01c"),
        (range(11), "0123456789ac"),
        ([True, False], "120"),
    ],
)
def test_a_digit_never_stands_for_another_number(values, keys):
    assert keys_of(values) == list(keys)


@pytest.mark.parametrize("values", [range(40), [f"choice {number}" for number in range(40)]])
def test_no_answer_key_is_taken_by_anything_else(values):
    [templates] = settings.TEMPLATES[0]["DIRS"]
    page = "".join(
        (templates / name).read_text() for name in ("base.html", "studies/label.html", "timeline/_timeline.html")
    )
    taken = set(re.findall(r'data-key="(.+?)"', page))
    keys = [key for key in keys_of(values, Kind.SEVERAL) if key]
    assert "f" in taken
    assert len(keys) == len(set(keys) - taken)
