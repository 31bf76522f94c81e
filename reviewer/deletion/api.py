"""Each call answers 202, since a worker finishes the deletion."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.deletion import actions
from reviewer.deletion.access import access_trace_to_delete, access_upload_to_delete
from reviewer.deletion.serializers import ProjectNameSerializer
from reviewer.web.validation import valid


@extend_schema(request=None, responses={202: None})
@api_view(["POST"])
def trace(request: Request, trace_id: int) -> Response:
    """Delete a trace for good, with its revisions, its identical copies and all that quotes it."""
    actions.delete_trace(*access_trace_to_delete(request.user, trace_id))
    return Response(status=202)


@extend_schema(request=None, responses={202: None})
@api_view(["POST"])
def upload(request: Request, upload_id: int) -> Response:
    """Delete an upload for good, with the traces that no other holds. It answers 404 once they have all gone."""
    actions.delete_upload(*access_upload_to_delete(request.user, upload_id))
    return Response(status=202)


@extend_schema(request=ProjectNameSerializer, responses={202: None})
@api_view(["POST"])
def project(request: Request, project_id: int) -> Response:
    """Delete a project and everything in it for good."""
    lead = access_project(request.user, project_id, LEAD)
    actions.delete_project(lead, **valid(ProjectNameSerializer, request.data))
    return Response(status=202)
