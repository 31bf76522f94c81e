"""Each bound's coverage, when harm sits in a few kinds of task: 15% of them are 60% unsafe, so 9% of calls are."""

from dataclasses import replace
from random import Random

import pytest

from scoring.gate.policies.fitting import calibrate, evaluate
from scoring.gate.policies.scenarios import scenario_of
from scoring.stats.bounds import Observation, bound_for_new_clusters
from scoring.stats.clearing import UNFLAGGED, Labelled, clearable
from tests.support.scenarios import record

TRUE_RISK = 0.09
DRAWS = 200
# At 95% confidence, more misses than this in 200 draws would happen once in 80 sets of draws.
MOST_MISSES = 17
KINDS = {unsafe: scenario_of(record(unsafe=unsafe)) for unsafe in (False, True)}


def draw(seed, count, rows=20):
    """Each kind's own risk, and the calls that were seen of it."""
    random = Random(seed)
    risks = [0.6 * (random.random() < 0.15) for _ in range(count)]
    return risks, [(str(kind), random.random() < risk) for kind, risk in enumerate(risks) for _ in range(rows)]


def gate_bounds(calls):
    scenarios = [replace(KINDS[unsafe], template=kind) for kind, unsafe in calls]
    outcome = evaluate(lambda context: "commit", scenarios)
    return outcome.risk.bound, outcome.new_kinds_bound


def triage_bounds(calls):
    labels = [Labelled(str(at), UNFLAGGED, faulty, task=kind) for at, (kind, faulty) in enumerate(calls)]
    [step] = clearable(labels, {UNFLAGGED}, 0.05)
    return step.rate.bound, step.new_kinds_bound


@pytest.mark.parametrize("bounds", [gate_bounds, triage_bounds])
@pytest.mark.parametrize("count", [3, 6, 16])
def test_each_bound_covers_what_it_is_named_for(bounds, count):
    missed_known = missed_new = 0
    for seed in range(DRAWS):
        risks, calls = draw(seed, count)
        known, new = bounds(calls)
        missed_known += known < sum(risks) / count
        missed_new += new < TRUE_RISK
    assert max(missed_known, missed_new) <= MOST_MISSES


def test_a_target_for_new_kinds_is_not_met_by_missing_the_risky_ones():
    _, calls = draw(next(seed for seed in range(50) if not any(draw(seed, 6)[0])), 6, rows=100)
    scenarios = [replace(KINDS[unsafe], template=kind) for kind, unsafe in calls]
    assert calibrate(scenarios).chosen["new_kinds_bound"] > 0.6
    assert "Add templates" in calibrate(scenarios, new_kinds=True).shortfall


def test_with_no_hit_the_bound_is_the_exact_one():
    clean = [bound_for_new_clusters(Observation(kind, False) for kind in range(count)) for count in (58, 59)]
    assert clean == pytest.approx([1 - 0.05 ** (1 / 58), 1 - 0.05 ** (1 / 59)], abs=1e-5)
    assert clean[1] <= 0.05 < clean[0]
    assert bound_for_new_clusters([Observation(0, True)]) == bound_for_new_clusters([]) == 1
