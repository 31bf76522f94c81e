from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.store import load
from reviewer.access import access_linked_trace, access_trace
from reviewer.timeline import actions, serializers
from reviewer.timeline.access import access_added_finding, access_comment
from reviewer.timeline.alignment import align, first_difference
from reviewer.timeline.stored import outline_of
from reviewer.web.validation import valid
from scoring.models import StoredFinding


@extend_schema(responses=serializers.TraceSerializer)
@api_view(["GET"])
def trace(request: Request, trace_id: int) -> Response:
    """A trace with its findings and comments."""
    _, stored = access_linked_trace(request.user, trace_id)
    return Response(
        {
            "id": stored.pk,
            "risk": stored.risk or None,
            "trace": load(stored.pk).record,
            "findings": [_finding(row) for row in stored.findings.all()],
            "detector_errors": list(stored.detector_errors.values("detector", "error")),
            "comments": serializers.CommentSerializer(stored.comments.select_related("author"), many=True).data,
        }
    )


@extend_schema(request=serializers.NewFindingSerializer, responses={201: dict})
@api_view(["POST"])
def findings(request: Request, trace_id: int) -> Response:
    """Add a finding of your own. Rescoring keeps it."""
    member, stored = access_trace(request.user, trace_id)
    row = actions.add_finding(member, stored, **valid(serializers.NewFindingSerializer, request.data))
    return Response(_finding(row) | {"trace": row.trace_id}, status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def finding(request: Request, finding_id: int) -> Response:
    """Remove a finding that a person added."""
    actions.remove_finding(access_added_finding(request.user, finding_id))
    return Response(status=204)


@extend_schema(request=serializers.NewCommentSerializer, responses={201: serializers.CommentSerializer})
@api_view(["POST"])
def comments(request: Request, trace_id: int) -> Response:
    """Comment on some text of a trace."""
    member, stored = access_trace(request.user, trace_id)
    added = actions.add_comment(member, stored, **valid(serializers.NewCommentSerializer, request.data))
    return Response(serializers.CommentSerializer(added).data, status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def comment(request: Request, comment_id: int) -> Response:
    """Remove a comment."""
    access_comment(request.user, comment_id).delete()
    return Response(status=204)


@extend_schema(responses=serializers.AlignmentSerializer)
@api_view(["GET"])
def compare(request: Request, trace_id: int, other_id: int) -> Response:
    """Two traces, aligned by call."""
    rows = align(*(outline_of(access_linked_trace(request.user, pk)[1]).steps for pk in (trace_id, other_id)))
    listed = [
        {"left": row.left and row.left.key, "right": row.right and row.right.key, "difference": row.difference}
        for row in rows
    ]
    return Response({"first_difference": first_difference(rows), "rows": listed})


def _finding(row: StoredFinding) -> dict[str, Any]:
    return {"id": row.pk} | row.as_finding().as_json()
