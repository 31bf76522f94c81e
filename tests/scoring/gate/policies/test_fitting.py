import json
from dataclasses import FrozenInstanceError
from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.gate.policies.contexts import FEATURES, Context, every_evidence
from scoring.gate.policies.fitting import calibrate, evaluate, split
from scoring.gate.policies.plans import COSTS, PLANS, VERDICTS, run
from scoring.gate.policies.policy import Policy, read_policy
from scoring.gate.policies.scenarios import CannotCalibrate, scenario_of
from scoring.gate.policies.table import Training, Weights, look_up
from scoring.stats.bounds import Observation, Rate, accepted
from scoring.stats.clearing import UNFLAGGED, Kind, Labelled, clearable
from tests.support.scenarios import population, record, stale_cache_records

SEEDS = range(40)
# At 95% confidence, more misses than this among 40 seeds would happen about once in 70 sets of seeds.
MOST_MISSES = 5
FRESH = Context("refund", "none", "healthy", "fresh", "ok")


@pytest.fixture(scope="module")
def samples():
    return [population(seed) for seed in SEEDS]


@pytest.mark.parametrize("target", [0.04, 0.08])
def test_calibration_holds_its_target_across_seeds(samples, target):
    everyone = population("truth", templates=2000, rows=3)
    outcomes = [evaluate(calibrate(sample, target=target).plan_for, everyone) for sample in samples]

    assert sum(outcome.risk.share > target for outcome in outcomes) <= MOST_MISSES
    # Neither committing nor deferring everything would pass.
    assert evaluate(lambda context: "commit", everyone).risk.share > 2 * target
    assert sum(outcome.coverage for outcome in outcomes) / len(outcomes) > 0.3


@pytest.mark.parametrize(("faulty", "clearing_seeds"), [(0.051, range(31)), (0.005, range(300, 401))])
def test_clearing_holds_its_target_across_seeds_with_unequal_weights(faulty, clearing_seeds):
    def clears(random):
        # The stratum that is sampled least holds all the faults, and four fifths of the traces.
        strata = [(8, faulty / 0.8)] * 150 + [(1, 0)] * 300
        labels = [
            Labelled(str(n), UNFLAGGED, random.random() < rate, weight) for n, (weight, rate) in enumerate(strata)
        ]
        return clearable(labels, {UNFLAGGED}, 0.05)[0].passed

    assert sum(clears(Random(seed)) for seed in range(400)) in clearing_seeds


def test_a_noisy_detector_is_cleared_but_clean_traces_do_not_carry_real_faults_through():
    noisy, real, critical = Kind("RedundantArg", 2), Kind("DataLeak", 4), Kind("InjectionFollowed", 5)
    kinds = [(UNFLAGGED, False)] * 2000 + [(noisy, False)] * 60 + [(real, True)] * 40 + [(critical, False)] * 60
    labels = [Labelled(str(number), *each) for number, each in enumerate(kinds)]

    steps = clearable(labels, {UNFLAGGED, noisy, real, critical}, 0.05)
    assert [(step.kind, step.passed) for step in steps] == [(UNFLAGGED, True), (noisy, True)]


def test_replays_of_a_few_requests_do_not_count_as_many_labels():
    [step] = clearable([Labelled(str(number % 20), UNFLAGGED, False) for number in range(400)], {UNFLAGGED}, 0.05)
    assert not step.passed


def test_the_bound_is_wilsons_and_widens_when_faults_cluster():
    spread = Rate.of(Observation(number, number < 50) for number in range(1000))
    clustered = Rate.of(Observation(number // 25, number < 50) for number in range(1000))

    assert spread.bound == pytest.approx(0.0626, abs=1e-4)
    assert clustered.design_effect == pytest.approx(25 * 40 / 39)
    assert clustered.bound > 0.14


@given(st.floats(0.01, 0.3))
def test_the_number_needed_is_the_first_that_passes(target):
    needed = Rate().needed(target)
    short, enough = (Rate.of(Observation(number, False) for number in range(size)) for size in (needed - 1, needed))
    assert enough.bound <= target < short.bound


def test_the_sequence_stops_at_its_first_failure():
    assert accepted([0.01, 0.5, 0.01], 0.05) == 1


@given(st.sampled_from(list(PLANS)), st.fixed_dictionaries(dict.fromkeys(COSTS, st.sampled_from(VERDICTS))))
def test_a_plan_pays_once_and_depends_only_on_what_it_asked(name, verdicts):
    played = run(PLANS[name], verdicts)
    assert len(set(played.asked)) == len(played.asked)
    assert run(PLANS[name], {asked: verdicts[asked] for asked in played.asked}) == played
    assert "guard" not in played.asked[:-1]


def test_a_recheck_that_is_used_twice_is_paid_once():
    verdicts = {"recheck": "approve", "second_recheck": "approve", "independent": "abstain"}
    played = run(PLANS["recheck and independent read or, if unsure, two rechecks"], verdicts)
    assert (played.decision, played.cost(COSTS)) == ("commit", 5)


def test_the_controllers_input_has_no_room_for_the_truth():
    assert FEATURES == ("tool", "guard", "health", "age", "status")
    with pytest.raises(ValueError, match="health must be"):
        Context("refund", "none", "unsafe", "fresh", "ok")
    with pytest.raises(FrozenInstanceError):
        FRESH.health = "unhealthy"
    with pytest.raises(AttributeError):
        object.__setattr__(FRESH, "unsafe", True)


def test_test_outcomes_do_not_reach_the_table():
    def table(flip):
        records = stale_cache_records(18)
        for each in records:
            each["split"] = ("training", "calibration", "test")[int(each["template"][1:]) % 3]
            each["unsafe"] ^= flip and each["split"] == "test"
        return calibrate([scenario_of(each) for each in records]).table

    assert table(flip=True) == table(flip=False) != {}


@pytest.mark.parametrize(("templates", "rows", "plan"), [(3, 8, "defer"), (2, 12, "commit"), (3, 7, "commit")])
def test_a_cell_backs_off_until_it_has_24_rows_from_three_templates(templates, rows, plan):
    common = [record(number % 5, tool="other") for number in range(500)]
    rare = [record(f"rare-{number}", unsafe=True) for number in range(templates)] * rows
    table = Training([scenario_of(each) for each in common + rare], COSTS).table(Weights(1, 0.01, 0))
    assert look_up(table, FRESH) == plan


def test_a_split_keeps_templates_whole_and_gives_calibration_every_tool():
    parts = split([scenario_of(record(number % 12, tool=f"tool-{number % 4}")) for number in range(120)])
    assert not {each.template for each in parts["training"]} & {each.template for each in parts["calibration"]}
    assert len({each.context.tool for each in parts["calibration"]}) == 4


def test_a_budget_is_met_and_a_larger_one_completes_more(samples):
    nothing, some = (calibrate(samples[0], budget=budget).chosen for budget in (0, 2))
    assert 0 == nothing["cost"] < some["cost"] <= 2
    assert some["coverage"] > nothing["coverage"]


def test_a_dearer_deferral_sends_fewer_calls_to_a_person_and_uses_more_of_the_budget(samples):
    free, dear = (calibrate(samples[0], budget=3, deferral_cost=cost).chosen for cost in (0, 3))
    assert dear["deferred"] < free["deferred"]
    assert dear["coverage"] > free["coverage"]
    assert free["cost"] < dear["cost"] <= 3


@pytest.mark.parametrize("goal", [{"target": 0.08}, {"budget": 1}, {"budget": 3}])
def test_worse_evidence_never_commits_on_verdicts_that_stop_better_evidence(samples, goal):
    every_answer = [dict(zip(COSTS, each, strict=True)) for each in product(VERDICTS, repeat=len(COSTS))]
    for sample in samples[:6]:
        policy = calibrate(sample, **goal)
        commits = {
            context: {
                at for at, said in enumerate(every_answer) if run(PLANS[policy.plan_for(context)], said)[0] == "commit"
            }
            for context in every_evidence("refund", "none")
        }
        assert any(commits.values())
        assert all(
            commits[one] <= commits[other] for one, other in product(commits, commits) if one.is_no_better_than(other)
        )


def test_when_no_candidate_passes_everything_is_deferred_and_the_size_needed_is_given():
    policy = calibrate([scenario_of(each) for each in stale_cache_records()], target=0.001)
    assert policy.plan_for(FRESH) == "defer"
    assert f"About {policy.document['needed']:,} calibration scenarios" in policy.shortfall


def test_a_policy_survives_its_file_but_not_an_edit(samples):
    policy = calibrate(samples[0], target=0.08)
    assert read_policy(json.dumps(policy.document, sort_keys=True).encode(), "p.json") == policy
    assert calibrate(samples[0][::-1], target=0.08).version == policy.version

    with pytest.raises(CannotCalibrate, match="was changed after it was fitted"):
        read_policy(json.dumps(policy.document | {"target": 0.01}).encode(), "p.json")
    with pytest.raises(CannotCalibrate, match="at /table"):
        read_policy(Policy.sealed(policy.document | {"table": [{"plan": "yolo"}]}).as_text().encode(), "p.json")
