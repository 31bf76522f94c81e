import json
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ingest import limits
from reviewer.access import ANALYST, LEAD, access_project
from reviewer.gate import actions
from reviewer.gate.access import access_decision, refuse_agents
from reviewer.gate.log import log_page
from reviewer.gate.serializers import (
    DecisionPageSerializer,
    DecisionQuery,
    DecisionSerializer,
    GateAnswerSerializer,
    GateRequirementSerializer,
    GateSetupSerializer,
    GateWaitSerializer,
)
from reviewer.models.gate import Decision, Outcome
from reviewer.web.absolute import absolute_url
from reviewer.web.errors import Refused, TooLarge
from reviewer.web.validation import valid

KEY = OpenApiParameter(
    "Idempotency-Key", str, OpenApiParameter.HEADER, description="A retry with it gets the same decision."
)


@extend_schema(request={"application/json": OpenApiTypes.OBJECT}, parameters=[KEY], responses=DecisionSerializer)
@api_view(["POST"])
def gate(request: Request, project_id: int) -> Response:
    """Decide the calls that a native trace ends on. Run them only if `decision` is `commit`; after `defer`, poll."""
    member = access_project(request.user, project_id, ANALYST)
    token: Any = request.auth
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    return Response(_shown(actions.propose(member, _record(request), key, token)))


@extend_schema(responses=DecisionSerializer)
@api_view(["GET"])
def decision(request: Request, decision_id: int) -> Response:
    """A decision as it stands. A deferral becomes `commit` or `block`, and then never changes."""
    member, asked = access_decision(request.user, decision_id, request.auth)
    return Response(_shown(actions.poll(member, asked)))


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def give_up(request: Request, decision_id: int) -> Response:
    """Say that the agent has stopped waiting. The call can still be answered, and asking again resumes the wait."""
    actions.give_up(*access_decision(request.user, decision_id, request.auth))
    return Response(status=204)


@extend_schema(request=GateAnswerSerializer, responses=DecisionSerializer)
@api_view(["POST"])
def answer(request: Request, decision_id: int) -> Response:
    """Approve or block a deferred call. No token of the account that proposed it can."""
    member, deferred = access_decision(request.user, decision_id)
    refuse_agents(request.auth, deferred)
    given = valid(GateAnswerSerializer, request.data)
    outcome = Outcome.COMMIT if given["approve"] else Outcome.BLOCK
    return Response(_shown(actions.answer(member, deferred, outcome, given["note"])))


@extend_schema(parameters=[DecisionQuery], responses=DecisionPageSerializer)
@api_view(["GET"])
def decisions(request: Request, project_id: int) -> Response:
    """The decision log, newest first."""
    member = access_project(request.user, project_id, ANALYST)
    rows, before = log_page(member, **valid(DecisionQuery, request.query_params))
    following = before and replace_query_param(absolute_url(request, request.get_full_path()), "before", before)
    return Response({"results": [_shown(actions.current(row)) for row in rows], "next": following})


@extend_schema(request=GateWaitSerializer, responses=GateSetupSerializer)
@api_view(["GET", "PUT"])
def setup(request: Request, project_id: int) -> Response:
    """Each tool's requirement, and how long a deferred call waits."""
    access_project(request.user, project_id, LEAD)
    if request.method == "PUT":
        refuse_agents(request.auth)
        actions.set_wait(project_id, **valid(GateWaitSerializer, request.data))
    return Response(actions.described_setup(project_id))


@extend_schema(request=GateRequirementSerializer, responses=GateSetupSerializer)
@api_view(["POST"])
def require(request: Request, project_id: int) -> Response:
    """Set one tool's requirement."""
    access_project(request.user, project_id, LEAD)
    refuse_agents(request.auth)
    actions.require(project_id, **valid(GateRequirementSerializer, request.data))
    return Response(actions.described_setup(project_id))


def _record(request: Request) -> Any:
    longest = limits.MAX_TRACE_MB * limits.MB
    stream: Any = request.stream
    body = stream.read(longest + 1) if stream else b""
    if len(body) > longest:
        raise TooLarge(f"The trace is {limits.over('MAX_TRACE_MB')}.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refused(f"The body must be one trace in JSON: {error}") from error


def _shown(row: Decision) -> dict[str, Any]:
    """Built directly, since an agent waits for it and a serializer copies all its fields on each use."""
    plain = "findings policy reason further_check tool resource evidence proposal_sha256 created expires expired"
    return {
        "id": row.pk,
        "decision": row.decision,
        **{name: getattr(row, name) for name in plain.split()},
        "trace": row.trace_id,
        "answered_by": row.answer.who if row.answer else None,
        "note": row.answer.note if row.answer else "",
    }
