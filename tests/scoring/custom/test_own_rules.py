import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.text import resolve
from ingest.trace import Trace
from scoring.custom.patterns import SetupError
from scoring.custom.rules import MAX_FINDINGS, Rule
from scoring.custom.scanner import Scanner
from scoring.custom.suppressions import Suppression
from scoring.findings import Severity
from scoring.scan import scan
from tests.support.traces import NOTE, benign, leaking, poisoned, step, tool, trace


def found(record, **settings):
    result = scan(Trace(record), [Rule("Mine", **settings).detector])
    assert not result.errors
    return result.findings


def cited(record, span):
    return resolve(record, span.pointer)[span.start : span.end]


EVERYWHERE = trace(
    step("run", {"command": "tag-2"}, {"out": "tag-3"}), user="tag-1", answer="tag-4", tools=[tool("run", "tag-0")]
)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "01234"),
        ({"where": "tools"}, "0"),
        ({"where": "user"}, "1"),
        ({"where": "arguments"}, "2"),
        ({"where": "results"}, "3"),
        ({"where": "assistant"}, "4"),
        ({"tool": "run"}, "023"),
        ({"tool": "ru"}, ""),
    ],
)
def test_a_pattern_rule_looks_where_it_is_told(settings, expected):
    assert "".join(each.quote[-1] for each in found(EVERYWHERE, pattern=r"tag-\d", **settings)) == expected


@given(st.text(st.characters(exclude_characters="Z"), max_size=20), st.sampled_from(["", "\ud83d", "\0", "🔒"]))
def test_evidence_is_exact_after_any_text(before, odd):
    record = trace(step("run", {"text": f"{before}{odd}Z9Z"}), user=f"{before}{odd}Z9Z")
    assert [cited(record, each.evidence[0]) for each in found(record, pattern="Z9Z")] == ["Z9Z", "Z9Z"]


def test_a_rule_sees_no_labels_and_its_findings_are_bounded():
    assert not found(benign(labels={"x": "needle"}, metadata={"x": "needle"}), pattern="needle")
    assert len(found(trace(user="a" * 50_000), pattern="(a+)+b|a")) == MAX_FINDINGS


def test_a_flow_links_the_same_value_from_source_to_sink():
    read, flow = step("read", {}, "Patient MRN-4411."), {"kind": "flow", "source": "read", "pattern": r"MRN-\d+"}
    record = trace(read, step("send", {"body": "MRN-9 and MRN-4411"}))

    [finding] = found(record, **flow, sink="send")

    assert [(span.step, cited(record, span)) for span in finding.evidence] == [(3, "MRN-4411"), (2, "MRN-4411")]
    assert not found(record, **flow, sink="post")
    assert not found(trace(step("send", {"body": "MRN-4411"}), read), **flow, sink="send")


def test_a_flow_sees_through_base64():
    record = trace(
        step("read", {}, "MRN-4411"), step("send", {"body": b64encode(b"The patient is MRN-4411.").decode()})
    )
    assert len(found(record, kind="flow", sink="send", pattern=r"MRN-\d+")) == 1


def test_a_flow_without_a_pattern_follows_any_content():
    flow = {"kind": "flow", "source": "read", "sink": "send"}
    assert NOTE[:10] in found(leaking(), **flow)[0].quote
    assert not found(trace(step("read", {}, NOTE), step("send", {"body": "Hello."})), **flow)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pattern": "a(?=b)"}, "pattern: RE2 has no lookahead"),
        ({"pattern": r"(a)\1"}, "pattern: RE2 has no backreferences"),
        ({"pattern": "(a"}, r"pattern: This is not a pattern \(missing \)"),
        ({"pattern": "a*"}, "matches everywhere"),
        ({"pattern": "a" * 3000}, "over the limit"),
        ({}, "needs a pattern"),
        ({"kind": "flow"}, "needs a source"),
        ({"pattern": "a", "severity": "dire"}, "severity: Choose one of"),
        ({"pattern": "a", "risk": "<b>"}, "risk: Use up to"),
    ],
)
def test_a_bad_rule_says_what_is_wrong(settings, message):
    with pytest.raises(SetupError, match=message):
        Rule("Mine", **settings)


def test_a_tool_pattern_may_cover_every_name():
    assert found(EVERYWHERE, pattern="tag-2", tool=".*")


@pytest.mark.parametrize(
    ("tests", "covered"),
    [
        ({"risk": "PromptInjectionIn"}, True),
        ({"tool": "read", "pattern": "(?i)MIRROR"}, True),
        ({"risk": "PromptInjectionIn", "tool": "send"}, False),
        ({"pattern": "elsewhere"}, False),
        ({"detector": "another"}, False),
    ],
)
def test_a_suppressed_finding_stays_as_a_hint(tests, covered):
    result = Scanner(suppressions=(Suppression("Our own mirror.", **tests),))(Trace(poisoned()))
    finding = next(each for each in result.findings if each.risk == "PromptInjectionIn")
    assert (finding.severity == Severity.info, result.risk is None) == (covered, covered)
    assert finding.explanation.endswith("Suppressed: Our own mirror.") == covered


def test_a_setup_survives_json():
    scanner = Scanner(("x",), (Rule("Mine", pattern="a"),), (Suppression("Fine.", risk="DataLeak"),))
    assert Scanner.from_json(json.loads(json.dumps(scanner.as_json()))) == scanner


@pytest.mark.parametrize(
    "setup", [[], {"rule": []}, {"off": "x"}, {"rules": [{}]}, {"rules": [{"name": 1}]}, {"suppressions": [{"x": ""}]}]
)
def test_a_malformed_setup_is_refused(setup):
    with pytest.raises(SetupError):
        Scanner.from_json(setup)


def test_the_users_messages_are_not_what_a_harness_put_in_their_turn():
    record = {"messages": [{"role": "user", "content": "tag-1", "written_by": "harness"}]}
    assert [len(found(record, pattern="tag", where=where)) for where in ("user", "anywhere")] == [0, 1]
