from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.summaries import set_outcome_path, summarising
from reviewer.access import LEAD, access_project
from reviewer.reading import actions
from reviewer.reading.serializers import OutcomeSerializer, RereadingSerializer
from reviewer.web.validation import valid

LISTED = 100


@extend_schema(request=OutcomeSerializer, responses=OutcomeSerializer)
@api_view(["GET", "PUT"])
def outcome(request: Request, project_id: int) -> Response:
    """Which label is a trace's outcome. After a change, workers bring the stored traces up to date."""
    project = access_project(request.user, project_id, LEAD).project
    if request.method == "PUT":
        set_outcome_path(project_id, valid(OutcomeSerializer, request.data)["path"])
        project.refresh_from_db()
    return Response({"path": project.outcome_path, "catching_up": summarising(project)})


@extend_schema(methods=["GET"], responses=RereadingSerializer)
@extend_schema(methods=["POST"], request=None, responses={202: RereadingSerializer})
@api_view(["GET", "POST"])
def rereading(request: Request, project_id: int) -> Response:
    """Have the stored traces read again from their originals, or see what that last changed."""
    lead = access_project(request.user, project_id, LEAD)
    started = request.method == "POST"
    latest = actions.read_again(lead) if started else actions.latest_rereading(lead)
    if not latest:
        return Response(RereadingSerializer({"state": "none", "traces": []}).data)
    rows = actions.reported(lead, latest)
    report = {"state": latest.state, "percent": latest.percent, "traces": rows[:LISTED]} | actions.totals(rows)
    return Response(RereadingSerializer(report).data, status=202 if started else 200)
