from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.projects.scores import actions
from reviewer.projects.scores.serializers import JoinedScores, ScoresFile
from reviewer.traces.serializers import TraceQuery
from reviewer.traces.tables import picks_in
from reviewer.web.validation import valid


@extend_schema(request=ScoresFile, responses={200: JoinedScores, 202: JoinedScores}, parameters=[TraceQuery])
@api_view(["POST"])
@parser_classes([MultiPartParser])
def join_scores(request: Request, project_id: int) -> Response:
    """Join a table to the traces that the filters select. Workers store each that changes as a new revision."""
    lead = access_project(request.user, project_id, LEAD)
    given = valid(ScoresFile, request.data)
    found = actions.join_scores(lead, request.query_params, given["file"], picks_in(given), preview=given["preview"])
    return Response(JoinedScores(found).data, status=200 if given["preview"] else 202)
