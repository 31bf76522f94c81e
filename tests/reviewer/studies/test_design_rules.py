import pytest

from reviewer.studies.design import LARGEST_SEED, MOST_PRACTICE, MOST_SEATS, Design
from reviewer.studies.forms import StudyForm
from reviewer.studies.serializers import DesignSerializer
from reviewer.web.validation import valid

LEAST = {"name": "Pilot", "codebook": "harm", "reviewers": ["ana"]}


def test_what_the_api_leaves_out_takes_the_designs_default():
    assert Design(**valid(DesignSerializer, LEAST), seed=1) == Design(**LEAST, seed=1)


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("name", "x" * 200, "x" * 201),
        ("seats", MOST_SEATS, MOST_SEATS + 1),
        ("practice", MOST_PRACTICE, MOST_PRACTICE + 1),
        ("seed", LARGEST_SEED, LARGEST_SEED + 1),
        ("size", 1, 0),
        ("method", "random", "best"),
    ],
)
def test_the_page_and_the_api_hold_the_same_limits(project, name, allowed, refused):
    for value in (allowed, refused):
        given = LEAST | {name: value}
        serializer = DesignSerializer(data=given)
        assert serializer.is_valid() == (value == allowed)
        assert (name in StudyForm(given, project, {}).errors) == (value == refused)
