from scoring.risks import RISKS
from tests.support.findings import scanned
from tracejury.demo.risks import examples

INNOCENT = {"invoice-paid", "question-posted", "refund-made", "cover-checked", "build-cleaned"}


def test_the_demo_lists_a_trace_under_every_risk_and_spares_the_look_alikes():
    found = {record["id"]: scanned(record).risk for record in examples()}
    assert {name for name, risk in found.items() if risk is None} == INNOCENT
    assert set(found.values()) - {None} == {risk.name for risk in RISKS.values() if risk.family != "gate"}
