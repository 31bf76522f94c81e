from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.trace import Json
from reviewer.access import access_results
from reviewer.results.rates import actions
from reviewer.results.rates.serializers import JudgeDisagreement, SourceQuery, StudyRates
from reviewer.web.validation import valid


@extend_schema(parameters=[SourceQuery], responses=StudyRates)
@api_view(["GET"])
def rates(request: Request, study_id: int) -> Response:
    """For each class and answer: the source's rate, the people's, and the corrected one, with 95% intervals."""
    lead, study = access_results(request.user, study_id)
    source = valid(SourceQuery, request.query_params)["source"]
    return Response(actions.rates_of(lead, study, source).as_json())


@extend_schema(parameters=[SourceQuery], responses=JudgeDisagreement(many=True))
@api_view(["GET"])
def disagreements(request: Request, study_id: int) -> Response:
    """Where a judge run and the people differ. Once read, these items are no test of a revised question."""
    lead, study = access_results(request.user, study_id)
    source = valid(SourceQuery, request.query_params)["source"]
    of_judge = actions.rates_of(lead, study, source)
    found = actions.read_disagreements(lead, study, of_judge, of_judge.disagreements())
    return Response(list(map(_as_json, found)))


def _as_json(found: actions.Disagreement) -> Json:
    return {
        "item": found.item.pk,
        "trace": found.item.trace_id,
        "on": [claim.name for claim in found.claims],
        "people": {name: label["answers"] for name, label in found.result.deciding.items()},
        "judge": found.judged.answers,
        "reason": " ".join(found.reasons),
        "tuned": found.tuned,
    }
