from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.alerts import actions
from reviewer.alerts.access import access_alert
from reviewer.alerts.serializers import AddedAlertSerializer, AlertSerializer, DeliverySerializer, NewAlertSerializer
from reviewer.web.absolute import absolute_url
from reviewer.web.validation import valid


@extend_schema(methods=["GET"], responses=AlertSerializer(many=True))
@extend_schema(methods=["POST"], request=NewAlertSerializer, responses={201: AddedAlertSerializer})
@api_view(["GET", "POST"])
def alerts(request: Request, project_id: int) -> Response:
    """List the alerts with their last deliveries, or attach a webhook to a view or to the gate."""
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "GET":
        return Response(AlertSerializer(actions.statuses(lead), many=True).data)
    added = actions.add_alert(lead, absolute_url(request, "/"), **valid(NewAlertSerializer, request.data))
    return Response(AddedAlertSerializer(added).data, status=201)


@extend_schema(methods=["GET"], responses=AlertSerializer)
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "DELETE"])
def alert(request: Request, alert_id: int) -> Response:
    """An alert with its last deliveries. Deleting it also ends its retries."""
    lead, found = access_alert(request.user, alert_id)
    if request.method == "GET":
        return Response(AlertSerializer(actions.status(lead, found)).data)
    actions.delete_alert(found)
    return Response(status=204)


@extend_schema(request=None, responses={202: DeliverySerializer})
@api_view(["POST"])
def send_test(request: Request, alert_id: int) -> Response:
    """Have a worker send a test message, once. The alert's deliveries say how it went."""
    _, found = access_alert(request.user, alert_id)
    return Response(DeliverySerializer(actions.send_test(found)).data, status=202)
