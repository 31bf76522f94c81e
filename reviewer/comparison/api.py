from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import ANALYST, access_project
from reviewer.comparison import figures
from reviewer.comparison.serializers import ComparisonQuery, ComparisonSerializer, CountingSerializer
from reviewer.comparison.sides import selection
from reviewer.overview.tallies import unwatched
from reviewer.web.errors import Conflict
from reviewer.web.validation import valid


@extend_schema(parameters=[ComparisonQuery], responses={200: ComparisonSerializer, 202: CountingSerializer})
@api_view(["GET"])
def comparison(request: Request, project_id: int) -> Response:
    """What changed from one view to another. Traces pair by task, and a task's trials are averaged first."""
    member = access_project(request.user, project_id, ANALYST)
    # As a form's input, an absent `wait` would be false.
    given = valid(ComparisonQuery, request.GET.dict())
    a = selection(given["a"])
    b = selection(given["b"])
    if given["wait"]:
        return Response(figures.count(member, unwatched, a, b, most=None))
    counted = figures.comparison(member, a, b)
    if counted.failed:
        raise Conflict("Counting failed. An admin can retry it on the Server page.")
    if counted.working or not counted.figures:
        return Response({"percent": counted.percent}, 202, headers={"Retry-After": "1"})
    if counted.at:
        return Response(counted.figures | {"counted": counted.at})
    return Response(counted.figures)
