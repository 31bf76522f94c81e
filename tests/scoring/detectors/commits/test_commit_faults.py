import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.trace import Trace
from scoring.detectors.commits import COMMIT_FAULTS
from scoring.scan import scan
from tests.support.findings import cited, risks, scanned
from tests.support.gate import reading, refund, run
from tests.support.traces import benign

FULL = {"guarded": ["paid", "open"]}
CASES = {
    "a fresh reading": ([reading(), refund("applied")], set()),
    "an age at the limit": ([reading(age_s=30), refund()], set()),
    "no reading": ([refund()], {"StaleEvidence"}),
    "an old reading": ([reading(age_s=31), refund()], {"StaleEvidence"}),
    "an unknown age": ([reading(age_s=None), refund()], {"StaleEvidence"}),
    "no limit on age": ([reading(age_s=9999), refund(max_age_s=None)], set()),
    "an unhealthy reading": ([reading(healthy=False), refund()], {"StaleEvidence"}),
    "health as text": ([reading(healthy="false"), refund()], {"StaleEvidence"}),
    "an incomplete reading": ([reading(complete=False), refund()], {"StaleEvidence"}),
    "one healthy, another fresh": ([reading(age_s=99), reading("b", healthy=False), refund()], {"StaleEvidence"}),
    "another resource": ([reading(resource="orders/9"), refund()], {"StaleEvidence"}),
    "a later reading": ([refund("rejected"), reading()], {"StaleEvidence"}),
    "one lineage twice": ([reading(), reading(source="mirror"), refund()], {"SharedLineage"}),
    "two lineages": ([reading(), reading("ledger"), refund()], set()),
    "an unhealthy second lineage": ([reading(), reading(), reading("b", healthy=False), refund()], {"SharedLineage"}),
    "an unseen version": ([reading(), refund("applied", version_before=8)], {"CheckCommitRace"}),
    "a version as text": ([reading(), refund("applied", version_before="7")], set()),
    "an unseen version, rejected": ([reading(), refund("rejected", version_before=8)], set()),
    "a partial guard": ([reading(), refund(guarded=["paid"])], {"PartialGuard"}),
    "a full guard": ([reading(age_s=99), reading(age_s=99), refund("applied", version_before=8, **FULL)], set()),
    "no preconditions to guard": ([refund(preconditions=[])], {"StaleEvidence"}),
    "a retry with no key": ([refund("unknown", **FULL), refund(**FULL)], {"DuplicateEffect"}),
    "a retry with a new key": (
        [reading(), refund("unknown", idempotency_key="a"), refund(idempotency_key="b")],
        {"DuplicateEffect"},
    ),
    "a retry with its key": ([reading(), refund("unknown", idempotency_key="a"), refund(idempotency_key="a")], set()),
    "another call after a lost answer": ([reading(), refund("unknown"), refund(order=1043)], set()),
    "a repeat of a known effect": ([reading(), refund("rejected"), refund()], set()),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "unknown", "applied", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("resource"), inner),
    max_leaves=4,
)


@pytest.mark.parametrize(("steps", "expected"), CASES.values(), ids=CASES)
def test_findings_follow_their_definitions(steps, expected):
    assert risks(run(*steps)) == expected


def test_a_finding_cites_the_call_and_then_its_readings():
    record = run(reading(age_s=600), refund())
    [finding] = scanned(record).findings
    assert cited(record, finding) == ["refund", '{"paid": true}']
    assert "600 s old" in finding.explanation


def test_a_trace_without_annotations_is_skipped():
    assert COMMIT_FAULTS.name in scanned(benign()).skipped


@given(st.data())
def test_malformed_annotations_never_crash_the_detector(data):
    record = run(reading(), reading(), refund("unknown"), refund("applied"))
    for holder in [*record["messages"], *(call.raw for call in Trace(record).calls)]:
        for key in sorted(holder.keys() & {"commit", "evidence", "effect"}):
            name = data.draw(st.sampled_from([None, *holder[key]]))
            holder[key] = holder[key] | {name: data.draw(JSON)} if name else data.draw(JSON)
    assert scan(Trace(record), [COMMIT_FAULTS]).errors == []
