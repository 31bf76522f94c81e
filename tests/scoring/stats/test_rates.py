from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rates import DESIGNS, JUDGES, labels_for_the_same_width, simulate
from scoring.stats.rates import Labelled, corrected_rate, machine_share, people_rate, precision_and_recall

POPULATION = {("", True): 300, ("", False): 2700}


def sample(*groups):
    """Each group is how many, the machine's answer, and the people's votes."""
    rows = [(said, votes) for count, said, votes in groups for _ in range(count)]
    return [Labelled("", said, votes, at) for at, (said, votes) in enumerate(rows)]


@pytest.mark.parametrize(("judge", "rate", "design"), list(product(JUDGES, (0.3, 0.02), DESIGNS)))
def test_the_interval_covers_the_truth_and_is_never_much_wider_than_the_peoples(judge, rate, design):
    result = simulate(judge, rate, design, draws=500)
    assert result.covered >= 0.93
    assert result.widest <= 1.15


def test_a_good_judge_saves_labels():
    assert labels_for_the_same_width(0.3, simulate("good", 0.3, "simple", draws=50).width) > 250


# From `ppi_mean_pointestimate` in ppi-python 0.2.3, on the 120 labelled units and the other 1,880.
# It is no dependency, since it installs a top-level package named `tests`.
@pytest.mark.parametrize(
    ("false_alarms", "others_said_yes", "theirs"), [(1, 440, 0.25061957753428593), (28, 800, 0.23609643093257962)]
)
def test_the_estimate_is_that_of_ppi_python(false_alarms, others_said_yes, theirs):
    labels = sample((27, True, 1), (false_alarms, True, 0), (3, False, 1), (90 - false_alarms, False, 0))
    said_yes = 27 + false_alarms + others_said_yes
    population = {("", True): said_yes, ("", False): 2000 - said_yes}
    assert corrected_rate(population, labels).share == pytest.approx(theirs)


def test_disputed_items_widen_the_bounds():
    settled = corrected_rate(POPULATION, sample((6, True, 0), (54, False, 0)))
    disputed = corrected_rate(POPULATION, sample((6, True, 0), (46, False, 0), (8, False, 0.5)))
    assert settled.high < 0.1
    assert disputed.low == 0 and disputed.high > 8 / 60


def test_units_that_the_machine_could_not_answer_widen_the_bounds():
    labels = sample((30, True, 1), (70, False, 0))
    whole = corrected_rate({("", True): 900, ("", False): 2100}, labels)
    partly = corrected_rate({("", True): 870, ("", False): 2040, ("", None): 90}, labels)
    assert partly.width > whole.width + 0.02


def test_replays_of_a_request_count_once():
    apart = sample((20, True, 1), (80, False, 0))
    replays = [each._replace(request=each.request // 10) for each in apart]
    assert people_rate(POPULATION, replays).width > 2 * people_rate(POPULATION, apart).width


def test_figures_carry_the_sampling_weights():
    population = {("yes", True): 100, ("no", False): 900}
    labels = [Labelled("yes", True, at < 8, at) for at in range(10)]
    labels += [Labelled("no", False, at < 1, 10 + at) for at in range(10)]
    assert machine_share(population) == 0.1
    assert precision_and_recall(population, labels) == pytest.approx((0.8, 80 / 170))
    assert corrected_rate(population, labels).share == pytest.approx(0.17)


def test_a_population_that_was_labelled_whole_has_no_sampling_error():
    assert corrected_rate({("", True): 2, ("", False): 2}, sample((2, True, 1), (2, False, 0))) == (0.5, 0.5, 0.5)


UNIT = st.tuples(st.sampled_from("ab"), st.sampled_from([True, False, None]))


@given(st.lists(st.tuples(UNIT, st.sampled_from([0, 1, 0.5, None])), min_size=1), st.lists(UNIT))
def test_an_interval_holds_its_estimate(labelled, others):
    population = Counter([*(unit for unit, _ in labelled), *others])
    labels = [Labelled(*unit, votes, at) for at, (unit, votes) in enumerate(labelled)]
    for share, low, high in (people_rate(population, labels), corrected_rate(population, labels)):
        assert 0 <= low <= share + 1e-9 and share - 1e-9 <= high <= 1
