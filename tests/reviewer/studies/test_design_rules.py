import pytest

from reviewer.studies.design import LARGEST_SEED, MOST_PRACTICE, MOST_SEATS, Design
from reviewer.studies.forms import StudyForm
from reviewer.studies.serializers import DesignSerializer
from reviewer.web.validation import valid
from tests.support.traces import trace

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


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("metadata.mistyped", "has a value at metadata.mistyped"),
        ("Risk", "has a value at Risk"),
        ("class", "No class can be computed"),
    ],
)
def test_stratifying_by_what_no_trace_has_is_refused(project, upload, api, lead, by, cause):
    upload(project, [trace(id=name, user=name, metadata={"typed": name}) for name in "ab"])
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": [lead.username], "seats": 1}
    design |= {"method": "stratified", "size": 2, "stratify_by": by}
    answer = api(lead).post(f"/api/v1/projects/{project.pk}/studies/", design)
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
