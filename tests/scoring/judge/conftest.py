import pytest

from scoring.judge import client
from scoring.judge.client import Client
from scoring.judge.meter import Meter
from tests.support.judge import KEY, fake_endpoint


@pytest.fixture
def endpoint():
    with fake_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def meter(endpoint, monkeypatch):
    monkeypatch.setenv(client.KEY_VARIABLE, KEY)
    return Meter(Client(endpoint.url, "small"))


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    return waits
