"""Rename or delete a study."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_study_even_if_starting
from reviewer.studies.actions import upkeep
from reviewer.studies.serializers import StudyNameSerializer, StudySerializer
from reviewer.web.validation import valid


@extend_schema(request=StudyNameSerializer, responses=StudySerializer)
@api_view(["POST"])
def rename(request: Request, study_id: int) -> Response:
    """Give a study another name. Reviewers see it."""
    _, study = access_study_even_if_starting(request.user, study_id, LEAD)
    upkeep.rename_study(study, **valid(StudyNameSerializer, request.data))
    return Response(StudySerializer(study).data)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def delete(request: Request, study_id: int) -> Response:
    """Delete a study that has no labels. One that has any answers 409."""
    _, study = access_study_even_if_starting(request.user, study_id, LEAD)
    upkeep.delete_study(study)
    return Response(status=204)
