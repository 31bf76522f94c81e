from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project, access_study
from reviewer.models import Role
from reviewer.projects.invitations.actions import invite
from reviewer.projects.invitations.serializers import InvitationSerializer
from reviewer.web.absolute import absolute_url
from reviewer.web.validation import valid


@extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
@api_view(["POST"])
def invite_to_project(request: Request, project_id: int) -> Response:
    """Make a one-time link into the project."""
    lead = access_project(request.user, project_id, LEAD)
    return Response({"url": absolute_url(request, invite(lead, **valid(InvitationSerializer, request.data)))}, 201)


@extend_schema(request=None, responses={201: InvitationSerializer})
@api_view(["POST"])
def invite_to_study(request: Request, study_id: int) -> Response:
    """Make a one-time link into the study's pool."""
    lead, study = access_study(request.user, study_id, LEAD)
    return Response({"url": absolute_url(request, invite(lead, Role.REVIEWER, study))}, 201)
