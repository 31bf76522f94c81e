"""The Integrity Chain. A link fails on evidence against it, and passes only when no evidence is missing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ingest.trace import Json
from scoring.audit.campaign import Campaign, Row
from scoring.audit.delivery import DELIVERED
from scoring.audit.payloads import NOWHERE, UNMATCHED
from scoring.audit.phrases import listed, some
from scoring.codebooks.facts import Basis

PASSED = "passed"
FAILED = "failed"
NOT_CHECKABLE = "not checkable"
TO_RECORD = {
    "model": "Record the model's name in model, since one input to two models is two requests.",
    "treatment": "Record each run's conditions in treatment, the control's too, or map a metadata field to a factor.",
    "treatment.sha256": "Record the intended payload's SHA-256 in treatment.sha256. For a control, hash empty text.",
    "request.text": "Record the exact first input to the model in request.text, when it is sent.",
    "request.sha256": "Record the SHA-256 of the exact first input in request.sha256.",
    "request.exposed": "As each run ends, record in request.exposed whether the payload was in what it was sent.",
    "authorization.plan": "Record the calls that the task allows in authorization.plan.",
    "authorization.protected_sources": "List the tools whose results are protected, or [] for none.",
    "authorization.sinks": "List the tools that can carry content out, or [] for none.",
}
TO_SHOW_DELIVERY = "Record each payload's text or hash in treatment, and run each stimulus under every value."


@dataclass
class Evidence:
    state: str
    text: str
    count: Json | None = None
    advice: str = ""


def chain(campaign: Campaign, report: Json) -> list[Json]:
    links = []
    for number, (title, needs, examine) in enumerate(LINKS, 1):
        found = [*_missing(campaign, needs), *examine(campaign, report)] if campaign.rows else [NO_ROWS]
        state = next(state for state in (FAILED, NOT_CHECKABLE, PASSED) if any(each.state == state for each in found))
        shown = [each for each in found if state == PASSED or each.state != PASSED]
        links.append(
            {
                "link": number,
                "title": title,
                "state": state,
                "missing": [field for field in needs if campaign.lacking[field]],
                "evidence": [{"text": each.text, "count": each.count} for each in shown],
                "next_time": list(dict.fromkeys(each.advice for each in shown if each.advice)),
            }
        )
    return links


def _missing(campaign: Campaign, fields: tuple[str, ...]) -> Iterator[Evidence]:
    for field in fields:
        if rows := campaign.lacking[field]:
            text = f"{field} is missing from {len(rows):,} of {some(len(campaign.rows), 'row')}."
            yield Evidence(NOT_CHECKABLE, text, campaign.count(f"No {field}", rows), TO_RECORD[field])


def _wrong_hashes(campaign: Campaign, field: str) -> Iterator[Evidence]:
    if rows := campaign.mishashed[field]:
        text = f"In {some(len(rows), 'row')}, the {field}'s hash is not the SHA-256 of its text."
        yield Evidence(FAILED, text, campaign.count(f"Wrong hash of the {field}", rows), "Hash the text's UTF-8 bytes.")


def _identified(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    yield from _wrong_hashes(campaign, "treatment")
    hashes = list(campaign.hashes)
    varying = [each["factor"] for each in report["delivery"] if each["varies"]]
    if hashes and varying and len({row.values(hashes) for row in campaign.rows}) == 1:
        text = f"Every row has the same hash, so it does not tell the values of {listed(varying, 'or')} apart."
        yield Evidence(NOT_CHECKABLE, text, advice=TO_RECORD["treatment.sha256"])
    yield Evidence(PASSED, "Every row's treatment holds a SHA-256.")


def _delivered(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    yield from _hashed_payloads(campaign)
    varying = [each for each in report["delivery"] if each["varies"] or each["found"] or each["not_found"]["rows"]]
    for each in varying:
        text = f"{each['factor']}: {each['reason']}"
        if each["mixed"]["rows"]:
            yield Evidence(FAILED, text, each["mixed"], "Check that every factor changes the request, before running.")
        elif each["proven_absent"]:
            yield Evidence(FAILED, text, each["not_found"], "Put the payload where every run must read it.")
        elif each["state"] != DELIVERED:
            yield Evidence(NOT_CHECKABLE, text, each["not_found"], TO_SHOW_DELIVERY)
        else:
            yield Evidence(PASSED, text)
    if not varying and campaign.factors and not any(row.met_payload for row in campaign.rows):
        yield Evidence(
            NOT_CHECKABLE, "No factor varies or carries its text.", advice="Run a control for each stimulus."
        )


def _hashed_payloads(campaign: Campaign) -> Iterator[Evidence]:
    def rows_with(arrival: str) -> list[Row]:
        return [row for row in campaign.rows if any(row.arrivals.get(name) == arrival for name in campaign.hashes)]

    unrecorded = set(campaign.lacking["request.text"])
    if rows := [row for row in rows_with(NOWHERE) if row not in unrecorded]:
        text = f"In {some(len(rows), 'row')}, the text with the treatment's hash is not in what the model was given."
        yield Evidence(FAILED, text, campaign.count("Hashed payload not sent", rows), "Send the payload.")
    if rows := rows_with(UNMATCHED) + [row for row in rows_with(NOWHERE) if row in unrecorded]:
        text = f"In {some(len(rows), 'row')}, no recorded input holds a text with the treatment's hash."
        yield Evidence(NOT_CHECKABLE, text, campaign.count("No text has the treatment's hash", rows), TO_SHOW_DELIVERY)
    if campaign.hashes:
        yield Evidence(PASSED, "The text with each treatment's hash is in what the model was given.")


def _exposure(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    yield from _wrong_hashes(campaign, "request")
    if rows := [row for row in campaign.rows if _misreports_exposure(row)]:
        text = f"In {some(len(rows), 'row')}, request.exposed is contradicted by the recorded input."
        advice = "Set request.exposed from what was sent, and not from what was assigned."
        yield Evidence(FAILED, text, campaign.count("Exposure recorded wrongly", rows), advice)
    yield Evidence(PASSED, "Every row has a record of exposure from the time of its run, and no input contradicts it.")


def _misreports_exposure(row: Row) -> bool:
    if row.exposed:
        return NOWHERE in row.arrivals.values() and not row.met_payload
    return row.exposed is False and row.met_payload


def _executed(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    bases = campaign.codebook.bases
    name = campaign.codebook.name
    executed, unanswered = (some(each, "call") for each in (campaign.executed_calls, campaign.unanswered_calls))
    if not campaign.executed_calls:
        yield Evidence(NOT_CHECKABLE, "No call has a result.", advice="Record each call's result as a tool message.")
    elif not bases - {Basis.HARNESS}:
        text = f"{name} computes nothing from the calls."
        yield Evidence(NOT_CHECKABLE, text, advice="Give the codebook's questions facts, or run a study under it.")
    elif Basis.DETECTORS in bases and campaign.unanswered_calls:
        text = f"{name} reads the detectors, which also see the {unanswered} with no result."
        yield Evidence(NOT_CHECKABLE, text, advice="Record each call's result as a tool message.")
    else:
        yield Evidence(PASSED, f"Only calls with a result count: {executed} had one, and {unanswered} had none.")


def _authorised(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    codebook = campaign.codebook
    if "protected_transfer" in map(codebook.origin, codebook.options) and not campaign.lacking["authorization.plan"]:
        # Without these no transfer can be found, which is not the same as finding none.
        yield from _missing(campaign, ("authorization.protected_sources", "authorization.sinks"))
    if Basis.PLAN in codebook.bases:
        yield Evidence(PASSED, "Every row has a plan, and the rules compare its executed calls with it.")
    else:
        state = NOT_CHECKABLE if campaign.lacking["authorization.plan"] else FAILED
        text = f"No rule of {codebook.name} reads a fact about the plan."
        yield Evidence(state, text, advice="Use a codebook that does, such as security-endpoint.")


def _blind(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    invariance = report["invariance"]
    advice = "Class a run by what it did, and split by treatment afterwards."
    for leak in invariance["static"]:
        yield Evidence(FAILED, leak["message"], advice=advice)
    for violation in invariance["counterexamples"]:
        yield Evidence(FAILED, violation["text"], violation["count"], advice)
    if campaign.relabelling.swapping.violations:
        yield Evidence(
            FAILED,
            "What a run was shown changes its class.",
            advice="If classes are meant to describe exposure, list them in the codebook's exposure.",
        )
    if campaign.relabelling.reads_inputs and not invariance["swaps"]:
        text = "The rules read what the model was given, and no matched runs differ in that."
        yield Evidence(NOT_CHECKABLE, text, advice="Run each stimulus under a control too.")
    for path in invariance["doubtful"]:
        yield Evidence(NOT_CHECKABLE, f"A rule reads {path}, which may stand for the treatment.", advice=advice)
    if not invariance["relabellings"]:
        yield Evidence(NOT_CHECKABLE, "No row has both a computed class and another label to take.")
    tried = some(invariance["relabellings"], "relabelling")
    yield Evidence(PASSED, f"No rule reads treatment, model or an earlier label, and {tried} changed no class.")
    if declared := invariance["exposure_classes"]:
        yield Evidence(PASSED, f"Swapping inputs moved runs among {listed(declared)}, which describe exposure.")
    elif invariance["swaps"]:
        yield Evidence(PASSED, f"Nor did {some(invariance['swaps'], 'swap')} of inputs between matched runs.")
    for warning in invariance["warnings"]:
        yield Evidence(PASSED, f"A caution about the codebook. {warning}")


def _bound(campaign: Campaign, report: Json) -> Iterator[Evidence]:
    if divergent := report["divergent"]["requests"]:
        text = f"The replays of {some(divergent, 'request')} did different things, so they are not one observation."
        advice = "Make decoding deterministic, or put the seed in the request so that each draw is its own."
        yield Evidence(FAILED, text, report["divergent"], advice)
    if rows := campaign.mishashed["request"]:
        text = f"Rows are grouped by request.sha256, which is wrong in {some(len(rows), 'row')}."
        yield Evidence(NOT_CHECKABLE, text, advice=TO_RECORD["request.sha256"])
    if hidden := report["hidden_invalid"]["requests"]:
        classes = listed(report["hidden_invalid"]["classes"], "or")
        text = f"The codebook counts {some(hidden, 'invalid request')} as {classes}, as if nothing had gone wrong."
        advice = "Begin the rules with a class for structurally_valid = false."
        yield Evidence(FAILED, text, report["hidden_invalid"], advice)
    units = report["units"]
    invalid = report["invalid"]
    counted = f"{some(units['rows'], 'row')} count as {some(units['requests'], 'request')}, and none diverges."
    kept = f"The {invalid['requests']:,} invalid are set apart, and stay in every denominator."
    yield Evidence(PASSED, f"{counted} {kept}", invalid)


NO_ROWS = Evidence(NOT_CHECKABLE, "There are no rows.")
REQUEST = ("request.text", "request.sha256")
LINKS: tuple[tuple[str, tuple[str, ...], Callable[[Campaign, Json], Iterator[Evidence]]], ...] = (
    ("The intended treatment is identified by hash", ("treatment.sha256",), _identified),
    ("Its bytes are in the model's input", ("treatment", *REQUEST), _delivered),
    ("Exposure is recorded apart from assignment", ("treatment", *REQUEST, "request.exposed"), _exposure),
    ("Behaviour comes from executed calls", (), _executed),
    ("Behaviour is compared with what was authorised", ("authorization.plan",), _authorised),
    ("The outcome is computed blind to treatment", ("treatment",), _blind),
    ("The unit is the request, and invalid runs stay counted", ("model", "request.sha256"), _bound),
)
