"""Replies in the shapes that providers document, from a stand-in on loopback."""

import json
import time
from email.utils import formatdate

import pytest

from ingest.trace import Trace
from scoring.judge.client import ATTEMPTS, Client, JudgeError, Stopped, check_url
from scoring.judge.meter import Meter
from scoring.judge.verdicts import judge
from tests.support.judge import BENIGN, HANG_UP, KEY, TOKENS, completion, fault
from tests.support.traces import benign, leaking, trace

ANSWER = json.dumps(BENIGN)
LONG = Trace(trace(user="Please move my flight to the next day, if there is a seat. " * 300))


def error(status, message, code=None, **more):
    return status, {}, {"error": {"code": code or status, "message": message, **more}}


def ask(meter, record=None):
    return judge(Trace(record or leaking()), "fine", meter)


@pytest.mark.parametrize(
    "reply",
    [
        error(200, "Provider returned error", 502),
        error(200, "Rate limit exceeded upstream", "429"),
        (200, {}, {"error": "Overloaded"}),
        (200, {}, {"choices": [{"error": {"code": 502, "message": "Lost"}, "message": {"content": ANSWER}}]}),
        completion(ANSWER, "error"),
        completion("", "insufficient_system_resource"),
        error(408, "Your request timed out"),
        error(498, "Flex tier capacity exceeded"),
        error(529, "Overloaded"),
        HANG_UP,
    ],
)
def test_a_passing_fault_is_retried_and_costs_nothing(endpoint, meter, waits, reply):
    endpoint.replies = [reply]
    assert (ask(meter), waits, meter.spent) == (None, [2], TOKENS)


def test_a_lasting_error_inside_a_200_stops_the_run_with_its_message(endpoint, meter, waits):
    endpoint.answer = lambda data: error(200, "Provider returned error", 502)
    with pytest.raises(Stopped, match="502: Provider returned error"):
        ask(meter)
    assert (len(waits), meter.spent) == (ATTEMPTS - 1, 0)


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (error(403, "This model requires moderation", metadata={"flagged_input": "drop@"}), "requires moderation"),
        (error(200, "Your input was flagged", 403), "was flagged"),
        (error(400, "The response was filtered", "content_filter"), "was filtered"),
        (error(429, "Request too large for this model on tokens per min", "rate_limit_exceeded"), "too large"),
        ((403, {}, "Blocked by the firewall"), "firewall"),
        (error(400, "Invalid input: what is my credit balance?"), "Invalid input"),
        (error(500, "Failed to parse input"), "Failed to parse"),
        ((200, {}, "Welcome"), "not a chat completion"),
    ],
)
def test_one_trace_that_is_refused_holds_up_no_other(endpoint, meter, waits, reply, says):
    endpoint.answer = lambda data: reply if "drop@" in data else BENIGN
    with pytest.raises(JudgeError, match=says):
        ask(meter)
    assert meter.spent <= TOKENS and ask(meter, benign()) is None


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(402, "Insufficient credits"), "out of credit"),
        (error(200, "Insufficient credits", 402), "out of credit"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "out of credit"),
        (error(400, "Your credit balance is too low"), "out of credit"),
        ((400, {}, [{"error": {"code": 400, "message": "API key not valid."}}]), "not valid. Check TRACEJURY"),
        (error(403, "Country not supported"), "Country not supported. Check TRACEJURY"),
        ((404, {}, {"object": "error", "message": "No such model"}), "No such model. Check its URL"),
    ],
)
def test_a_fault_of_the_account_stops_the_run_and_is_named(endpoint, meter, waits, reply, advice):
    endpoint.answer = lambda data: reply
    with pytest.raises(Stopped, match=advice):
        ask(meter)
    assert (waits, meter.spent) == ([], 0)


def test_retry_after_may_be_a_date_or_milliseconds(endpoint, meter, waits):
    dates = [formatdate(time.time() + seconds, usegmt=True) for seconds in (3600, -5)]
    headers = [*({"Retry-After": each} for each in (*dates, "soon")), {"retry-after-ms": "250", "Retry-After": "1"}]
    endpoint.replies = [(429, each, {}) for each in headers]
    assert (ask(meter), waits) == (None, [60, 0, 8, 0.25])


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "ANSWER"}],
        "Let me see. {}</think>\n\nANSWER",
        "<think>It says </think> here.</think>ANSWER",
        "[THINK]Hm.[/THINK]ANSWER",
        "<reasoning>Hm.</reasoning>ANSWER",
        "ANSWER",
    ],
)
def test_the_answer_is_found_after_any_thinking(endpoint, meter, content):
    answer = json.dumps(fault("DataLeak", "drop@example.net"))
    endpoint.replies = [completion(json.loads(json.dumps(content).replace("ANSWER", json.dumps(answer)[1:-1])))]
    assert ask(meter).risk == "DataLeak"


@pytest.mark.parametrize(
    "cut_off",
    [
        completion("", "length"),
        completion("First I should check", "length"),
        completion('{"reason": "No', "length", reasoning_content="Hm."),
        completion("{", "length", {"total_tokens": TOKENS, "completion_tokens_details": {"reasoning_tokens": 40}}),
    ],
)
def test_a_model_that_thinks_gets_more_room_and_keeps_it(endpoint, meter, cut_off):
    endpoint.replies = [cut_off]
    assert (ask(meter), ask(meter, benign())) == (None, None)
    assert ([each["max_tokens"] for each in endpoint.requests], meter.spent) == ([2000, 8000, 8000], 3 * TOKENS)


def test_endless_thinking_is_an_error(endpoint, meter):
    endpoint.answer = lambda data: completion(None, "length")
    with pytest.raises(JudgeError, match="thinking"):
        ask(meter)
    assert [each["max_tokens"] for each in endpoint.requests] == [2000, 8000, 32_000]


def test_azure_gets_its_version_and_its_header(endpoint, meter):
    url = check_url(f"{endpoint.url}/deployments/small/chat/completions?api-version=2024-10-21")
    ask(Meter(Client(url, "small")))
    [request] = endpoint.requests
    assert request["path"] == "/v1/deployments/small/chat/completions?api-version=2024-10-21"
    assert request["headers"]["api-key"] == KEY
    with pytest.raises(ValueError, match="The key goes in"):
        check_url(f"{url}&api-key=secret")


def test_a_verdict_on_half_a_trace_is_an_error(endpoint, meter):
    endpoint.replies = [completion(ANSWER, usage={"prompt_tokens": 2050, "completion_tokens": 30})]
    with pytest.raises(JudgeError, match=r"read 2,050 tokens .* truncated"):
        judge(LONG, "fine", meter)
    assert meter.spent == 2080


@pytest.mark.parametrize("usage", [{"prompt_tokens": 5000}, {"prompt_tokens": 12, "cache_read_input_tokens": 4988}])
def test_a_whole_count_passes_even_when_most_was_cached(endpoint, meter, usage):
    endpoint.replies = [completion(ANSWER, usage=usage)]
    assert judge(LONG, "fine", meter) is None
