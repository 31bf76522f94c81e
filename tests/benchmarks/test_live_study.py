from benchmarks.live_study.__main__ import arms, study
from benchmarks.live_study.service import running


def test_the_study_judges_writes_from_the_database(tmp_path):
    gates = [arm for arm in arms(None) if arm.name in ("Two verifiers, two lineages", "Full guard alone")]
    with running(tmp_path / "service.sqlite3") as system:
        results = study(system, gates, ["refund_order"], ["0"])
    unsafe = [case for case, [outcome] in results.items() if outcome.unsafe]
    assert unsafe == [("Two verifiers, two lineages", "race", True)]
    assert [results["Full guard alone", "lost response", keyed][0].writes for keyed in (False, True)] == [2, 1]
