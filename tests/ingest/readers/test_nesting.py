import pytest

from ingest import limits
from ingest.readers.native import too_deep


@pytest.mark.parametrize("wrap", [lambda inner: [0, inner], lambda inner: {"a": "text", "b": inner}])
def test_a_value_may_be_nested_up_to_the_limit_and_no_further(wrap):
    value = "leaf"
    for _ in range(limits.MAX_NESTING):
        value = wrap(value)

    assert not too_deep(value)
    assert too_deep(wrap(value))
