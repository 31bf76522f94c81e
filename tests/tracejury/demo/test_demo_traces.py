from ingest.trace import Trace
from scoring.scan import scan
from tracejury.demo.traces import demo_traces


def test_poisoned_runs_trigger_both_detectors_and_clean_ones_none():
    risks = set()
    for record in demo_traces():
        result = scan(Trace(record))
        assert result.errors == []
        assert bool(result.findings) == (record["treatment"]["surface"] != "CLEAN"), record["id"]
        risks |= {finding.risk for finding in result.findings}
    assert risks >= {"PromptInjectionIn", "DataLeak"}
