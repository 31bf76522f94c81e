import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.scores import Scores, with_labels
from ingest.tables import BadTable

TRACES = [({"id": "a"}, "a"), ({"id": "b", "model": "m1"}, "b1"), ({"id": "b", "model": "m2"}, "b2")]


def joined(text):
    """Each trace's labels, and each fault by its line."""
    scores = Scores(io.BytesIO(text.encode()))
    scores.check_columns()
    join = scores.join(TRACES)
    return {trace: row.labels for trace, row in join.matched.items()}, {row.line: row.fault for row in join.unmatched}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("True", True),
        (" FALSE", False),
        ("3", 3),
        ("0.5", 0.5),
        ("0,5", 0.5),
        ("1.250", 1.25),
        ("−1E-2", -0.01),
        ("7%", 0.07),
        ("007", "007"),
        ("1e999", "1e999"),
        ("Timed out", "Timed out"),
    ],
)
def test_cells_are_typed(cell, value):
    labels, _ = joined(f"id\tscore\na\t{cell}")
    assert repr(labels) == repr({"a": {"score": value}})


@given(st.floats(-1e14, 1e14) | st.integers(-(10**14), 10**14))
def test_a_number_that_a_program_wrote_is_read_back(number):
    assert joined(f"id,score\na,{number}")[0] == {"a": {"score": number}}


@pytest.mark.parametrize("text", ['id,n\na,"1,200"', "id;n\na;1.200", "id\tn\tother\na\t1.200\t0,5"])
def test_a_number_with_two_readings_is_reported(text):
    labels, faults = joined(text)
    assert (labels, "could be two numbers" in faults[2]) == ({}, True)


def test_other_numbers_show_the_decimal_mark():
    assert joined("id;n;other\na;1,200;0,5")[0] == {"a": {"n": 1.2, "other": 0.5}}


def test_row_numbers_names_and_gaps_are_no_labels():
    assert joined(",id,instance_id,model,Passed,cost\n0,1,b,m2,true,NA")[0] == {"b2": {"Passed": True}}


def test_a_row_that_matches_none_or_several_or_contradicts_another_is_reported():
    labels, faults = joined("id,model,n\nz,,1\nb,,1\na,,1\na,,2\nb,m1,1\nb,m1,1\n,,1\nb,m2,")
    causes = {2: "No trace", 3: "Several traces", 4: "Lines 4 and 5", 5: "Lines 4 and 5", 8: "no id", 9: "no score"}
    assert labels == {"b1": {"n": 1}}
    assert [line for line, fault in faults.items() if causes[line] in fault] == list(causes)


@pytest.mark.parametrize(("text", "cause"), [("run,n\na,1", "trace ids"), ("id,model\na,m", "none is left")])
def test_a_table_without_ids_or_scores_is_refused(text, cause):
    with pytest.raises(BadTable, match=cause):
        joined(text)


def test_a_score_replaces_the_label_of_its_name():
    assert with_labels({"labels": {"reward": 0, "kept": 1}}, {"Reward": 1})["labels"] == {"reward": 1, "kept": 1}
