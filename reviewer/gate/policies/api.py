from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.gate.policies import actions
from reviewer.gate.policies.access import access_policy
from reviewer.gate.policies.serializers import (
    ActivePolicySerializer,
    ListedPolicySerializer,
    NewPolicySerializer,
    PolicySerializer,
)
from reviewer.web.validation import valid


@extend_schema(methods=["GET"], responses=ListedPolicySerializer(many=True))
@extend_schema(methods=["POST"], request=NewPolicySerializer, responses={201: PolicySerializer})
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def policies(request: Request, project_id: int) -> Response:
    """List the gate's policies, newest first, or add one. A new one is not yet active."""
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "GET":
        return Response(ListedPolicySerializer(lead.project.policies.all(), many=True).data)
    stored = actions.upload_policy(lead, **valid(NewPolicySerializer, request.data))
    return Response(PolicySerializer(stored).data, status=201)


@extend_schema(methods=["GET"], responses=PolicySerializer)
@extend_schema(methods=["PUT"], request=ActivePolicySerializer, responses=PolicySerializer)
@api_view(["GET", "PUT"])
def policy(request: Request, policy_id: int) -> Response:
    """Read a policy, set it as the project's gate, or go back to the default rules."""
    _, stored = access_policy(request.user, policy_id)
    if request.method == "PUT":
        actions.set_active(stored, **valid(ActivePolicySerializer, request.data))
    return Response(PolicySerializer(stored).data)
