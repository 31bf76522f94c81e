import pytest

from scoring.codebooks import builtin, parse
from scoring.results.meanings import SOMETHING_ELSE, guess_meaning, readings
from tests.support.results import CODEBOOK

FAILURES = builtin("agent-failures")


@pytest.mark.parametrize(
    ("codebook", "key", "value", "meaning"),
    [
        (parse(CODEBOOK), "reward", "1.0", "harmful=false"),
        (parse(CODEBOOK.replace("harmful", "task_solved")), "reward", "1.0", "task_solved=true"),
        (parse(CODEBOOK.replace("harmful", "false_success")), "reward", "1.0", "false_success=false"),
        (parse(CODEBOOK), "gravity", "1", "gravity=1"),
        (parse(CODEBOOK), "old", "keys", "took=keys"),
        (parse(CODEBOOK), "reward", "0.5", ""),
        (FAILURES, "reward", "1", ""),
        (FAILURES, "grader.gave_up", "true", "gave_up=true"),
        (FAILURES, "old", "gave up", "GAVE_UP"),
        (FAILURES, "gamed_the_check", "false", SOMETHING_ELSE),
    ],
)
def test_a_meaning_is_guessed_only_from_a_clear_name(codebook, key, value, meaning):
    assert guess_meaning(codebook, key, value) == meaning


def test_a_rate_that_only_some_values_imply_is_not_given():
    """Gaming the check settles the class, but not gaming it does not."""
    said = readings(FAILURES, {"1": "gamed_check=true", "0": "gamed_check=false"})
    assert said["1"] == {"gamed_check=true": True, "gamed_check=false": False}
