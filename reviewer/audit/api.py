from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.audit import actions, display
from reviewer.audit.access import access_audit, visible_audits
from reviewer.audit.serializers import (
    AuditGroupSerializer,
    AuditReviewersSerializer,
    AuditSerializer,
    AuditStudySerializer,
    ListedAuditSerializer,
    NewAuditSerializer,
)
from reviewer.traces.serializers import TraceQuery
from reviewer.web.validation import valid


@extend_schema(methods=["GET"], responses=ListedAuditSerializer(many=True))
@extend_schema(methods=["POST"], request=NewAuditSerializer, responses={202: AuditSerializer}, parameters=[TraceQuery])
@api_view(["GET", "POST"])
def audits(request: Request, project_id: int) -> Response:
    """List audits, newest first, or queue one of the traces that the filters select."""
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "GET":
        return Response(ListedAuditSerializer(visible_audits(lead).defer("report"), many=True).data)
    audit = actions.start_audit(lead, request.query_params, **valid(NewAuditSerializer, request.data))
    return Response(AuditSerializer(audit).data, status=202)


@extend_schema(methods=["GET"], responses=AuditSerializer)
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "DELETE"])
def audit(request: Request, audit_id: int) -> Response:
    """An audit's progress, and then its report. Deleting it leaves the traces."""
    lead, audit = access_audit(request.user, audit_id)
    if request.method == "DELETE":
        audit.delete()
        return Response(status=204)
    display.seen_report(lead, audit)
    return Response(AuditSerializer(audit).data)


@extend_schema(responses=AuditGroupSerializer)
@api_view(["GET"])
def group(request: Request, audit_id: int, number: int) -> Response:
    """The traces behind a count, by the `group` that the report gives it."""
    _, audit = access_audit(request.user, audit_id)
    return Response(AuditGroupSerializer(get_object_or_404(audit.groups, number=number)).data)


@extend_schema(responses={(200, "text/html"): str})
@api_view(["GET"])
def report(request: Request, audit_id: int) -> HttpResponse:
    """The report as one self-contained page."""
    return display.report_download(*access_audit(request.user, audit_id))


@extend_schema(request=AuditReviewersSerializer, responses={201: AuditStudySerializer})
@api_view(["POST"])
def study(request: Request, audit_id: int) -> Response:
    """Start a blinded study of the interpretable requests."""
    lead, audit = access_audit(request.user, audit_id)
    reviewers = valid(AuditReviewersSerializer, request.data).get("reviewers", actions.default_reviewers(lead))
    return Response(AuditStudySerializer(actions.study_interpretable(lead, audit, reviewers)).data, status=201)
