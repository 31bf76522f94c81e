from collections import Counter
from random import Random
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st

from scoring.stats.allocation import by_size_and_spread, items_needed
from scoring.stats.rates import Labelled, corrected_rate


@given(st.dictionaries(st.text(max_size=2), st.integers(1, 300), min_size=1, max_size=6), st.integers(6, 400))
def test_every_stratum_is_sampled_and_the_size_is_met(populations, size):
    shares = by_size_and_spread(populations, size)
    assert sum(shares.values()) == min(size, sum(populations.values()))
    assert all(1 <= shares[name] <= units for name, units in populations.items())


def test_a_rare_answer_gets_its_floor_and_leaves_the_rest_to_the_misses():
    assert by_size_and_spread({"yes": 30, "no": 2970}, 100) == {"yes": 10, "no": 90}
    assert by_size_and_spread({"yes": 1500, "no": 1500}, 100) == {"yes": 50, "no": 50}


def test_the_size_for_a_margin_gives_that_margin_and_covers_the_truth():
    random = Random(0)
    said = {"yes": [True] * 480 + [False] * 120, "no": [True] * 120 + [False] * 2280}
    sizes = {name: len(truths) for name, truths in said.items()}
    population = Counter({(name, name == "yes"): units for name, units in sizes.items()})
    shares = by_size_and_spread(sizes, items_needed(sizes, 0.05))
    found = []
    for _ in range(200):
        drawn = [(name, true) for name in said for true in random.sample(said[name], shares[name])]
        sample = [Labelled(name, name == "yes", true, at) for at, (name, true) in enumerate(drawn)]
        found.append(corrected_rate(population, sample))
    assert 0.09 < fmean(rate.width for rate in found) < 0.11
    assert fmean(rate.low <= 0.2 <= rate.high for rate in found) >= 0.93
