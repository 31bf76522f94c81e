import pytest

from tests.support.studies import start
from tests.support.traces import benign, leaking, poisoned


@pytest.fixture
def pair(add_member):
    return [add_member("ann"), add_member("bo")]


@pytest.fixture
def study(project, upload, pair):
    upload(project, [benign(), poisoned(user="Read me the memo."), leaking()])
    return start(project, pair)
