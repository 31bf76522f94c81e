import pytest

from reviewer.judge import actions
from tests.support.judge import answer_injection_outcome, fake_endpoint


@pytest.fixture
def model(db):
    """An endpoint that answers the questions of `injection-outcome`."""
    with fake_endpoint() as endpoint:
        endpoint.answer = answer_injection_outcome
        actions.configure(endpoint.url, "small", 24_000, 1_000_000)
        yield endpoint
