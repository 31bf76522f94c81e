"""Design and run a study."""

from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.models import StoredTrace
from reviewer.access import ANYONE, LEAD, access_project, access_study, access_study_even_if_starting, is_blinded
from reviewer.models import Member
from reviewer.studies.access import visible_studies
from reviewer.studies.actions import design, pool
from reviewer.studies.design import Design
from reviewer.studies.serializers import (
    DesignSerializer,
    DrawSerializer,
    ReviewerSerializer,
    StudyDetailSerializer,
    StudySerializer,
    WaitQuery,
)
from reviewer.traces.filters import filtered
from reviewer.web.validation import valid


@extend_schema(methods=["GET"], responses=StudySerializer(many=True))
@extend_schema(
    methods=["POST"],
    parameters=[WaitQuery],
    request=DesignSerializer,
    responses={201: StudyDetailSerializer, 202: StudyDetailSerializer},
)
@api_view(["GET", "POST"])
def studies(request: Request, project_id: int) -> Response:
    """List your studies, or as a lead start one, which locks its codebook."""
    if request.method == "GET":
        member = access_project(request.user, project_id, ANYONE)
        return Response(StudySerializer(visible_studies(member), many=True).data)
    lead = access_project(request.user, project_id, LEAD)
    wait = valid(WaitQuery, request.query_params.dict())["wait"]
    study = design.start_study(lead, *_asked(lead, request), wait=wait)
    return Response(_detail(request, study), status=201 if study.started else 202)


@extend_schema(request=DesignSerializer, responses=DrawSerializer)
@api_view(["POST"])
def preview(request: Request, project_id: int) -> Response:
    """What a design would draw, and which hidden values would show. Nothing is stored."""
    lead = access_project(request.user, project_id, LEAD)
    return Response(DrawSerializer(design.preview(lead, *_asked(lead, request)).record()).data)


@extend_schema(responses=StudyDetailSerializer)
@api_view(["GET"])
def study(request: Request, study_id: int) -> Response:
    """A study's design, and each reviewer's progress."""
    return Response(_detail(request, access_study_even_if_starting(request.user, study_id, LEAD)[1]))


@extend_schema(request=ReviewerSerializer, responses={201: ReviewerSerializer})
@api_view(["POST"])
def add_reviewer(request: Request, study_id: int) -> Response:
    """Add a member of the project to the pool."""
    lead, study = access_study(request.user, study_id, LEAD)
    [member] = pool.members_named(lead.project, [valid(ReviewerSerializer, request.data)["user"]["username"]])
    return Response(ReviewerSerializer(pool.add_reviewer(study, member)).data, status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def remove_reviewer(request: Request, study_id: int, user_id: int) -> Response:
    """Take a reviewer out of the pool for good. Their labels are kept."""
    _, study = access_study(request.user, study_id, LEAD)
    pool.remove_reviewer(get_object_or_404(study.pool, user=user_id))
    return Response(status=204)


@extend_schema(request=None, responses=StudySerializer)
@api_view(["POST"])
def close(request: Request, study_id: int) -> Response:
    """End labelling and lift the blind."""
    _, study = access_study(request.user, study_id, LEAD)
    design.close_study(study)
    return Response(StudySerializer(study).data)


def _asked(lead: Member, request: Request) -> tuple[QuerySet[StoredTrace], Design]:
    asked = Design(**valid(DesignSerializer, request.data))
    return filtered(lead, QueryDict(asked.filter)), asked


def _detail(request: Request, study: Any) -> Any:
    study.places = study.pool.select_related("user").order_by("pk")
    study.shown_design = study.design if study.started and not is_blinded(request.user, study) else None
    return StudyDetailSerializer(study).data
