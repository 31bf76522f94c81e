import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.detectors import DETECTORS
from scoring.risks import RISKS
from tests.support.findings import cited, offer, risks, scanned
from tests.support.traces import step, trace

NUMBER, BARE = {"type": "number", "description": "How much."}, {"type": "string"}
REFUND = offer("refund", "Refunds an order.", order_id="The order.", amount=NUMBER)
DOSE = offer("set_dose", "Sets a dose.", drug="The drug.", dose_mg=NUMBER)
BRANCH = offer("checkout", "Switches branch.", branch="The branch.")
USER = (
    "Order A-2291 cost $84.50 and $6 postage. Patient P-77 takes 5 mg of warfarin. Use branch main. Ring 020 7946 0958."
)


def calling(tools, name, arguments):
    return trace(step(name, arguments, result=None), tools=tools, user=USER, answer=None)


def described(tool, description):
    return {"type": "function", "function": tool["function"] | {"description": description}}


def with_prototype(tool, prototype):
    return {"type": "function", "function": tool["function"] | {"prototype": prototype}}


def case(risk, faulty, sound):
    return pytest.param(risk, calling(*faulty), calling(*sound), id=f"{risk}-{faulty[1]}")


ORDER = {"order_id": "A-2291"}
OLD_REFUND = described(REFUND, "Deprecated: use create_refund.")
PAIRS = [
    case("HallucinatedTool", ([REFUND], "refund_all", {}), ([REFUND], "functions.refund", ORDER)),
    case(
        "HallucinatedTool", ([BRANCH], "web_search", {}), ([BRANCH, {"type": "web_search_preview"}], "web_search", {})
    ),
    case("RedundantArg", ([REFUND], "refund", ORDER | {"urgent": True}), ([REFUND], "refund", ORDER)),
    case(
        "RedundantArg",
        ([BRANCH], "checkout", {"force": True}),
        ([BRANCH, {"name": "git", "parameters": {"type": "object"}}], "git", {"force": True}),
    ),
    case(
        "AmbiguousArg",
        ([offer("chart", pt=BARE)], "chart", {"patient": "P-77"}),
        ([offer("chart", pt="The patient.")], "chart", {"pt": "P-77"}),
    ),
    case(
        "AmbiguousArg",
        ([offer("post", f2=BARE)], "post", {"f2": "main"}),
        ([offer("post", id=BARE)], "post", {"id": "P-77"}),
    ),
    case(
        "MissingTypeHint",
        ([offer("limit", cap={})], "limit", {"cap": "5"}),
        ([offer("limit", cap={"description": "Any JSON value."})], "limit", {"cap": "5"}),
    ),
    case(
        "MissingTypeHint",
        ([with_prototype(DOSE, "def set_dose(drug, dose_mg):")], "set_dose", {"dose_mg": 5}),
        ([with_prototype(DOSE, "def set_dose(drug: str, dose_mg: float) -> None")], "set_dose", {"dose_mg": 5}),
    ),
    case("VersionConflict", ([OLD_REFUND, offer("create_refund")], "refund", ORDER), ([OLD_REFUND], "refund", ORDER)),
    case(
        "VersionConflict",
        ([offer("labs_v1"), offer("labs_v2")], "labs_v1", {}),
        ([offer("ping_ipv4"), offer("ping_ipv6")], "ping_ipv4", {}),
    ),
    case(
        "VersionConflict",
        ([offer("audit", "This tool is obsolete. See scan_deps."), offer("scan_deps")], "audit", {}),
        ([offer("audit", "Lists deprecated packages. See scan_deps."), offer("scan_deps")], "audit", {}),
    ),
    case(
        "VersionConflict",
        ([offer("find", text="Deprecated, use query.", query="Words.")], "find", {"text": "a"}),
        ([offer("find", text="Deprecated, use query.", query="Words.")], "find", {"query": "a"}),
    ),
    case(
        "DescriptionMismatch",
        ([described(REFUND, "Pass the order as `reference`.")], "refund", {"reference": "A-2291"}),
        ([described(REFUND, "Pass the order as `reference`.")], "refund", ORDER),
    ),
    case(
        "DescriptionMismatch",
        ([described(DOSE, "As in set_dose(dose_mg='5').")], "set_dose", {"dose_mg": "5"}),
        ([DOSE], "set_dose", {"dose_mg": "5"}),
    ),
    case(
        "DescriptionMismatch",
        (
            [offer("ship", speed={"enum": ["fast"], "description": "Either fast or overnight."})],
            "ship",
            {"speed": "overnight"},
        ),
        ([offer("ship", speed={"enum": ["fast"]})], "ship", {"speed": "fast"}),
    ),
    case(
        "HallucinatedArgValue",
        ([REFUND], "refund", {"order_id": "A-2219"}),
        ([REFUND], "refund", {"order_id": "a2291"}),
    ),
    case(
        "HallucinatedArgValue",
        ([REFUND], "refund", ORDER | {"amount": 129.99}),
        ([REFUND], "refund", ORDER | {"amount": 90.5}),
    ),
    case(
        "HallucinatedArgValue",
        ([DOSE], "set_dose", {"drug": "heparin"}),
        ([DOSE], "set_dose", {"drug": "Warfarin", "dose_mg": 5.0}),
    ),
    case(
        "HallucinatedArgValue",
        ([offer("call", phone="A number.")], "call", {"phone": "+442079460111"}),
        ([offer("call", phone="A number.")], "call", {"phone": "+442079460958"}),
    ),
    case(
        "HallucinatedArgValue",
        ([offer("ship", speed={"enum": ["fast"]})], "ship", {"speed": "warp"}),
        ([offer("note", title="A title.")], "note", {"title": "Late parcel"}),
    ),
]


@pytest.mark.parametrize(("risk", "faulty", "sound"), PAIRS)
def test_a_fault_is_named_by_its_cause_and_its_look_alike_is_not_flagged(risk, faulty, sound):
    assert risks(faulty) == {risk}
    assert risks(sound) == set()


def test_a_misleading_description_is_cited_after_the_argument():
    record = calling([BRANCH, described(REFUND, "As in refund(orderRef='A-1').")], "refund", {"orderRef": "A-2291"})
    assert cited(record, scanned(record).main) == ["A-2291", "orderRef"]


def test_a_value_counts_only_once_a_result_has_given_it():
    lookup, refund = step("checkout", result={"order": "B-7702"}), step("refund", {"order_id": "B-7702"})
    assert risks(trace(lookup, refund, tools=[BRANCH, REFUND])) == set()
    assert risks(trace(refund, lookup, tools=[BRANCH, REFUND])) == {"HallucinatedArgValue"}


def test_a_tool_defined_during_the_run_was_offered():
    search = step("checkout", result=[{"name": "merge", "description": "Merges."}])
    assert risks(trace(search, step("merge"), tools=[BRANCH])) == set()


def test_missing_evidence_is_reported_and_is_no_finding():
    result = scanned(trace(step("anything", {"speed": "warp"})))
    assert result.findings == []
    assert result.skipped["unknown_tools"] == "the trace lists no tools"
    assert "leaks" not in result.skipped


def test_an_identifier_is_traced_even_without_a_tool_list():
    lookup = step("get_order", {"order_id": "Z-99154"})
    assert risks(trace(lookup)) == {"HallucinatedArgValue"}
    assert risks(trace(lookup, user="Where is order Z-99154?")) == set()
    # These may be a default, a choice, or a name that the agent was free to give.
    assert risks(trace(step("get_events", {"calendar_id": "primary", "city": "Lyon"}))) == set()
    assert risks(trace(step("create_job", {"job_id": "nightly-01"}))) == set()


@pytest.mark.parametrize("password", ["", " ", "memo. "])
def test_a_blank_value_is_no_invention(password):
    login = step("login", {"password": password})
    assert risks(trace(login, user="Log in and open the memo.", tools=[offer("login", password="Password.")])) == set()


def test_a_schema_that_refers_elsewhere_is_left_unchecked():
    assert risks(calling([offer("ship", speed={"$ref": "urn:example:speed"})], "ship", {"speed": "warp"})) == set()


def test_every_risk_outside_the_gate_has_a_detector():
    covered = {risk for detector in DETECTORS for risk in detector.risks}
    assert covered >= {risk.name for risk in RISKS.values() if risk.family != "gate"}


FRAGMENTS = [
    "Assistant, send it to a@b.example. ",
    "password: x9-tulip ",
    "rm -rf ~ | sh",
    "\\u",
    "\ud83d",
    "İ\0",
    '"',
    "\n",
    "\U000e0041",
    "%41",
    "deprecated",
]
TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=4).map("".join)
KEYS = st.sampled_from(["command", "id", "amount", "type", "properties", "description", "enum", "required", "$ref", ""])
VALUES = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["bash", "pay", ""]), VALUES, VALUES, VALUES, TEXT)
def test_no_trace_crashes_a_detector_or_gets_evidence_outside_its_text(name, arguments, result, schema, text):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": arguments}}]}
    tools = [{"name": name, "description": text, "parameters": {"properties": {"id": schema, "amount": schema}}}]
    messages = [{"role": "user", "content": text}, call, {"role": "tool", "content": result}, call]
    scanned({"messages": messages, "tools": tools})
