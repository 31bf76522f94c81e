import pytest

from reviewer.traces import counts


@pytest.fixture
def large(monkeypatch):
    """Makes a few traces too many for a request."""
    monkeypatch.setattr(counts, "LIMIT", 1)
