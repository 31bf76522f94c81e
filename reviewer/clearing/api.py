from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import access_results
from reviewer.clearing import actions
from reviewer.clearing.access import access_clearing
from reviewer.clearing.serializers import (
    ClearingEstimateSerializer,
    ClearingGoalSerializer,
    ClearingSerializer,
)
from reviewer.models import Member
from reviewer.models.clearing import Clearing
from reviewer.web.validation import valid


def _shown(lead: Member, clearing: Clearing) -> dict[str, Any]:
    return ClearingSerializer({"clearing": clearing, **actions.spot_checks(lead, clearing)._asdict()}).data


@extend_schema(parameters=[ClearingGoalSerializer], responses=ClearingEstimateSerializer)
@api_view(["GET"])
def estimate(request: Request, study_id: int) -> Response:
    """What a closed study's labels allow to be cleared without a person. Nothing is changed."""
    lead, study = access_results(request.user, study_id)
    found = actions.estimate(lead, study, **valid(ClearingGoalSerializer, request.query_params))
    return Response(ClearingEstimateSerializer(found).data)


@extend_schema(methods=["GET"], responses=ClearingSerializer(many=True))
@extend_schema(methods=["POST"], request=ClearingGoalSerializer, responses={201: ClearingSerializer})
@api_view(["GET", "POST"])
def clearings(request: Request, study_id: int) -> Response:
    """List what was cleared with its spot checks, or dismiss what can be. Answers 409 when nothing can."""
    lead, study = access_results(request.user, study_id)
    if request.method == "GET":
        return Response([_shown(lead, each) for each in study.clearings.select_related("dismissal")])
    return Response(_shown(lead, actions.clear(lead, study, **valid(ClearingGoalSerializer, request.data))), status=201)


@extend_schema(request=None, responses=ClearingSerializer)
@api_view(["POST"])
def spot_check(request: Request, clearing_id: int) -> Response:
    """Reopen another random few of the cleared traces, tagged `spot-check`."""
    lead, clearing = access_clearing(request.user, clearing_id)
    actions.draw_spot_checks(lead, clearing)
    return Response(_shown(lead, clearing))


@extend_schema(request=None, responses=ClearingSerializer)
@api_view(["POST"])
def withdraw(request: Request, clearing_id: int) -> Response:
    """Reopen all that it cleared, except what people have decided since."""
    lead, clearing = access_clearing(request.user, clearing_id)
    actions.withdraw(clearing)
    return Response(_shown(lead, clearing))
