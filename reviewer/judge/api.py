from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project, access_study
from reviewer.judge import actions
from reviewer.judge.access import access_endpoint, access_run
from reviewer.judge.answers import with_answers
from reviewer.judge.serializers import (
    JudgeEndpointSerializer,
    JudgeRunSerializer,
    JudgeVerdictSerializer,
    NewJudgeRunSerializer,
)
from reviewer.models import Member
from reviewer.models.judge import JudgeEndpoint, JudgeRun
from reviewer.web.validation import valid


@extend_schema(request=JudgeEndpointSerializer, responses=JudgeEndpointSerializer)
@api_view(["GET", "PUT"])
def endpoint(request: Request) -> Response:
    """The judge's endpoint, for admins. Its key comes from the workers' environment."""
    access_endpoint(request.user)
    if request.method == "PUT":
        actions.configure(**valid(JudgeEndpointSerializer, request.data))
    return Response(JudgeEndpointSerializer(JudgeEndpoint.current()).data)


@extend_schema(methods=["GET"], responses=JudgeRunSerializer(many=True))
@extend_schema(methods=["POST"], request=NewJudgeRunSerializer, responses={202: JudgeRunSerializer})
@api_view(["GET", "POST"])
def judge_runs(request: Request, project_id: int) -> Response:
    """List the judge's runs, or start one: a codebook's questions on a filter, or risks on a random sample."""
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "GET":
        return Response(JudgeRunSerializer(actions.with_progress(lead), many=True).data)
    return _progress(lead, actions.judge_traces(lead, **valid(NewJudgeRunSerializer, request.data)), 202)


@extend_schema(request=None, responses={202: JudgeRunSerializer})
@api_view(["POST"])
def judge_study(request: Request, study_id: int) -> Response:
    """Have the judge label a study's items blind, as an extra rater outside the consensus."""
    lead, study = access_study(request.user, study_id, LEAD)
    return _progress(lead, actions.judge_study(study), 202)


@extend_schema(responses=JudgeRunSerializer)
@api_view(["GET"])
def judge_run(request: Request, run_id: int) -> Response:
    """A run's progress."""
    return _progress(*access_run(request.user, run_id))


@extend_schema(request=None, responses=JudgeRunSerializer)
@api_view(["POST"])
def control_run(request: Request, run_id: int, action: Any) -> Response:
    """Stop a run, resume it, or go on after its trial. Resuming also asks again where there was an error."""
    lead, run = access_run(request.user, run_id)
    action(run)
    return _progress(lead, run)


@extend_schema(responses=JudgeVerdictSerializer(many=True))
@api_view(["GET"])
def verdicts(request: Request, run_id: int) -> Response:
    """What the judge has said so far."""
    said = with_answers(actions.visible_verdicts(*access_run(request.user, run_id)))
    return Response(JudgeVerdictSerializer(said, many=True).data)


def _progress(member: Member, run: JudgeRun, status: int = 200) -> Response:
    return Response(JudgeRunSerializer(actions.with_progress(member).get(pk=run.pk)).data, status=status)
