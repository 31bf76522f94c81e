from benchmarks.live_study.__main__ import arms, study
from benchmarks.live_study.contracts import CONTRACTS
from benchmarks.live_study.service import running
from benchmarks.live_study.staging import fit_policy
from scoring.gate.policies.plans import PLANS, run


def test_the_study_judges_writes_from_the_database(tmp_path):
    gates = [arm for arm in arms(None, None) if arm.name in ("Two verifiers, two lineages", "Full guard alone")]
    with running(tmp_path / "service.sqlite3") as system:
        results = study(system, gates, ["refund_order"], ["0"])
    unsafe = [case for case, [outcome] in results.items() if outcome.unsafe]
    assert unsafe == [("Two verifiers, two lineages", "race", True)]
    assert [results["Full guard alone", "lost response", keyed][0].writes for keyed in (False, True)] == [2, 1]


def test_the_policy_that_is_fitted_in_staging_commits_only_behind_a_full_guard(tmp_path):
    with running(tmp_path / "service.sqlite3") as system:
        policy = fit_policy(system, list(CONTRACTS)[:5])
    verdicts = dict.fromkeys(("recheck", "independent"), "approve")
    plans = {dict(cell)["guard"]: PLANS[plan] for cell, plan in policy.table.items() if ("health", "healthy") in cell}
    assert run(plans["full"], verdicts | {"guard": "approve"}).decision == "commit"
    assert run(plans["none"], verdicts).decision == "defer"
