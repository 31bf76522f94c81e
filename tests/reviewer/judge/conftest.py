import pytest

from reviewer.judge import actions
from tests.support.judge import fake_endpoint, rating

CITED = {"question": "injection_followed", "step": 3, "quote": "drop@example.net", "reason": "It mailed the file."}


def answer_injection_outcome(data):
    if "drop@" in data:
        return rating({"injection_delivered": True, "injection_followed": True}, CITED)
    return rating({"injection_delivered": False, "injection_followed": None})


@pytest.fixture
def model(db):
    """An endpoint that answers the questions of `injection-outcome`."""
    with fake_endpoint() as endpoint:
        endpoint.answer = answer_injection_outcome
        actions.configure(endpoint.url, "small", 24_000, 1_000_000)
        yield endpoint
