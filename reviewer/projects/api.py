from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.models import Project
from reviewer.access import LEAD, access_project, access_upload
from reviewer.projects import actions
from reviewer.projects.serializers import (
    FileSerializer,
    MemberSerializer,
    ProjectSerializer,
    UploadSerializer,
)
from reviewer.projects.views import uploads as upload_pages
from reviewer.web.validation import valid


@extend_schema(methods=["GET"], responses=ProjectSerializer(many=True))
@extend_schema(methods=["POST"], request=ProjectSerializer, responses={201: ProjectSerializer})
@api_view(["GET", "POST"])
def projects(request: Request) -> Response:
    """List your projects, or create one as an admin."""
    user: Any = request.user
    if request.method == "GET":
        return Response(ProjectSerializer(Project.objects.filter(members__user=user).order_by("pk"), many=True).data)
    project = actions.create_project(user, **valid(ProjectSerializer, request.data))
    return Response(ProjectSerializer(project).data, status=201)


@extend_schema(request=ProjectSerializer, responses=ProjectSerializer)
@api_view(["POST"])
def rename(request: Request, project_id: int) -> Response:
    """Give a project another name."""
    lead = access_project(request.user, project_id, LEAD)
    actions.rename_project(lead.project, **valid(ProjectSerializer, request.data))
    return Response(ProjectSerializer(lead.project).data)


@extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
@api_view(["POST"])
def members(request: Request, project_id: int) -> Response:
    """Add a member, or change their role."""
    lead = access_project(request.user, project_id, LEAD)
    member = valid(MemberSerializer, request.data)
    actions.set_role(lead.project, **member)
    return Response(member, status=201)


@extend_schema(request=FileSerializer, responses={202: UploadSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def uploads(request: Request, project_id: int) -> Response:
    """Store a file of traces for workers to read and score."""
    lead = access_project(request.user, project_id, LEAD)
    accepted = actions.upload_file(lead.project, **valid(FileSerializer, request.data))
    return Response(UploadSerializer(accepted).data, status=202)


@extend_schema(responses=UploadSerializer)
@api_view(["GET"])
def upload(request: Request, upload_id: int) -> Response:
    """An upload's progress."""
    return Response(UploadSerializer(access_upload(request.user, upload_id)[1]).data)


@extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
@api_view(["GET"])
def original(request: Request, trace_id: int) -> HttpResponse:
    """The record that a trace was read from, in the format of its file."""
    return upload_pages.original(request, trace_id)
