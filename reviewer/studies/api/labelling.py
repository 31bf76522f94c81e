"""Label through the API."""

from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.trace import Json
from reviewer.models import Assignment
from reviewer.studies.access import access_assignment, access_pool, still_open
from reviewer.studies.actions import labelling
from reviewer.studies.serializers import (
    AssignmentSerializer,
    LabelSerializer,
    OwnAssignmentSerializer,
    SavedLabelSerializer,
)
from reviewer.web.validation import valid


@extend_schema(request=None, responses={200: AssignmentSerializer, 204: None})
@api_view(["POST"])
def next_item(request: Request, study_id: int) -> Response:
    """Your next blinded item: the same one until you label it."""
    seat = labelling.next_assignment(access_pool(request.user, study_id))
    return Response(_shown(seat)) if seat else Response(status=204)


@extend_schema(responses=OwnAssignmentSerializer)
@api_view(["GET"])
def assignment(request: Request, assignment_id: UUID) -> Response:
    """One of your items in an open study, with each label that you have given it."""
    _, seat = access_assignment(request.user, assignment_id)
    still_open(seat.study)
    return Response(_shown(seat) | {"labels": LabelSerializer(seat.labels.order_by("pk"), many=True).data})


@extend_schema(
    request=LabelSerializer,
    responses={201: SavedLabelSerializer},
    parameters=[OpenApiParameter("Idempotency-Key", location="header")],
)
@api_view(["POST"])
def label(request: Request, assignment_id: UUID) -> Response:
    """Label an item, or revise your label until the study closes."""
    _, seat = access_assignment(request.user, assignment_id)
    key = request.headers.get("Idempotency-Key", "")
    saved = labelling.submit_label(seat, **valid(LabelSerializer, request.data), idempotency_key=key)
    computed = {each.predicate.id: each.computed for each in labelling.feedback(saved)}
    return Response(LabelSerializer(saved).data | {"computed": computed}, status=201)


def _shown(seat: Assignment) -> Json:
    return {"id": seat.pk, "practice": seat.item.practice, "trace": labelling.blinded_trace(seat).record}
