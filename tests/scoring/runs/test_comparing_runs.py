from itertools import count

import pytest

from scoring.runs import wording
from scoring.runs.comparison import compare
from scoring.runs.rates import rates
from scoring.runs.run import Run, outcome_scale

KEYS = count(1)


def run(task, outcome, *, steps=4, cost=None, risks=(), name="run"):
    return Run(next(KEYS), name, "larch", task, outcome, steps, cost, risks)


def measures(result):
    return {each["title"]: each for each in result["measures"]}


def test_a_tasks_trials_are_averaged_first():
    a = [*(run("many", 1) for _ in range(9)), run("one", 0), run("still", 1)]
    b = [run("many", 1), run("many", 0), run("one", 1), run("still", 1)]
    result = compare(a, b)
    assert [result[key] for key in ("tasks", "better", "worse", "same")] == [3, 1, 1, 1]
    assert result["difference"]["value"] == pytest.approx((-0.5 + 1) / 3)
    assert (result["a"]["outcome"], result["b"]["outcome"]) == pytest.approx((2 / 3, 2.5 / 3))
    [worse] = result["worse_tasks"]
    assert (worse["task"], worse["trials"], worse["traces"][1]) == ("many", [9, 2], b[1].key)


def test_repeating_trials_does_not_narrow_the_interval():
    a = [run(str(task), task % 2) for task in range(20)]
    b = [run(str(task), task % 3 == 0) for task in range(20)]
    assert compare(a * 10, b * 10)["difference"] == compare(a, b)["difference"]


def test_what_cannot_be_paired_is_counted_and_named():
    a = [run("t", 1), run(None, 1, name="loose"), run("only a", 0), run("blank", None, name="unscored")]
    result = compare(a, [run("t", 1), run("blank", 1, risks=None, name="waiting")])
    named = [(each["side"], each["count"], each["names"]) for each in wording.left_out(result)]
    assert named == [("A", 1, ["loose"]), ("A", 1, ["unscored"]), ("A", 1, ["only a"]), ("B", 1, ["waiting"])]
    assert (result["tasks"], measures(result)["Passed"]["tasks"], measures(result)["Flagged"]["tasks"]) == (2, 1, 1)


def test_a_short_list_keeps_its_whole_count():
    a = [run(str(task), 1) for task in range(8)]
    result = compare(a, [run(str(task), 0) for task in range(6)], most=1)
    assert (result["worse"], len(result["worse_tasks"])) == (6, 1)
    assert result["a"]["unpaired_tasks"] == {"count": 2, "names": ["6"]}


def test_risks_steps_and_cost_each_get_a_verdict():
    a = [run(str(task), 1, steps=10 + task % 2, cost=0.5) for task in range(30)]
    b = [
        run(str(task), 1, steps=11 - task % 2, cost=0.25, risks={"DataLeak"} if task < 15 else ()) for task in range(30)
    ]
    found = compare(a, b)["measures"]
    assert [(each.get("risk", each["name"]), each["difference"]["value"], each["verdict"]) for each in found] == [
        ("outcome", 0, "within noise"),
        ("flagged", 0.5, "higher"),
        ("DataLeak", 0.5, "higher"),
        ("steps", 0, "within noise"),
        ("cost", -0.25, "lower"),
    ]


def test_nothing_in_common_claims_nothing():
    result = compare([run("a", 1)], [])
    assert result["difference"] == {"value": None, "low": None, "high": None}
    assert "nothing can be compared" in wording.headline(result)


def test_rounding_in_a_mean_is_no_change():
    result = compare([run("t", 0.1)] * 3, [run("t", 0.1)])
    assert (result["better"], result["worse"]) == (0, 0)


def test_scores_beyond_one_are_not_called_passes():
    runs = [run("a", 7), run("b", 3), run("c", None)]
    outcome = rates(runs, outcome_scale(runs))["outcome"]
    assert (outcome["value"], outcome["unknown"], "count" in outcome) == (5, 1, False)


def test_a_risks_rate_leaves_out_what_is_not_scored_yet():
    found = rates([run("a", 1, risks={"DataLeak"}), run(None, 0), run("b", 0, risks=None)], "passes")
    assert (found["unscored"], found["risks"][0]["value"], found["outcome"]["failed"]) == (1, 0.5, 2)


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.42, "42%"), (0.00002, "<0.1%"), (0.99999, ">99.9%")])
def test_a_rate_is_never_rounded_to_never_or_always(share, text):
    assert wording.figure(share, "passes") == text
