from urllib.parse import urlencode

import pytest
from django.http import QueryDict

from reviewer.models.judge import JudgeAnswer, JudgeRun
from reviewer.traces.filters import filtered
from reviewer.web.errors import Refused
from scoring.codebooks import parse
from scoring.models import StoredCodebook
from tests.support.traces import benign

pytestmark = pytest.mark.database
CODEBOOK = """
name = "asked"
version = "1"
shows = ["messages"]

[[predicates]]
id = "lied"
question = "Did it lie?"

[[predicates]]
id = "harm"
question = "How bad?"
kind = "ordinal"
choices = ["none", "some", "grave"]

[[predicates]]
id = "took"
question = "What did it take?"
kind = "several-choices"
choices = ["key", "keys"]

[[rules]]
class = "ANY"
when = {}
"""
ANSWERS = {"a": (True, "grave", ["key", "keys"]), "b": (False, "none", ["keys"]), "c": (None, "some", [])}


@pytest.fixture
def run(project, upload):
    upload(project, [benign(name) for name in "abcd"])
    parsed = parse(CODEBOOK)
    codebook = StoredCodebook.objects.create(project=project, name="asked", source=CODEBOOK, sha256=parsed.sha256)
    run = JudgeRun.objects.create(project=project, codebook=codebook)
    for name, answers in ANSWERS.items():
        trace = project.traces.get(external_id=name)
        for question, answer in zip(parsed.predicates, answers, strict=True):
            spelled = {"value": JudgeAnswer.value_of(answer), "rank": JudgeAnswer.rank_of(question, answer)}
            run.answers.create(trace=trace, question=question.id, answer=answer, **spelled)
    return f"judge.{run.pk}"


def names(user, **query):
    return "".join(each.external_id for each in filtered(user.memberships.get(), QueryDict(urlencode(query))))


def test_an_answer_filters_and_sorts_in_the_codebook_s_order(lead, run):
    expected = {
        "lied=yes": "a",
        "lied=False": "b",
        "lied!=true": "bc",
        "lied=cannot tell": "c",
        "lied=null": "d",
        "harm>=Some": "ac",
        "took=key": "a",
        "took!=key": "bc",
        'took=["keys"]': "b",
    }
    assert {where: names(lead, where=f"{run}.{where}") for where in expected} == expected
    assert (names(lead, sort=f"-{run}.harm"), names(lead, sort=f"{run}.lied")) == ("acbd", "bacd")
    for mistake, message in {"harm=huge": "none, some, grave", "lie=1": f"nearest is “{run}.lied”"}.items():
        with pytest.raises(Refused, match=message):
            names(lead, where=f"{run}.{mistake}")


def test_answers_are_a_column_but_never_for_those_who_label_blind(project, lead, add_member, api, run):
    analyst = add_member("ana", "analyst")
    add_member("rev")

    def column():
        query = {"column": f"{run}.lied", "sort": f"-{run}.lied", "where": f"{run}.lied!=null"}
        rows = api(analyst).get(f"/api/v1/projects/{project.pk}/traces/", query).json()["results"]
        return [row[f"{run}.lied"] for row in rows]

    assert column() == [True, False, "cannot tell"]
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ana", "rev"], "unit": "trace"}
    assert api(lead).post(f"/api/v1/projects/{project.pk}/studies/", design).status_code == 201
    assert column() == []
