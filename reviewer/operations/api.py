from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from prometheus_client import generate_latest
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ingest import ledger
from ingest.models import Job
from reviewer.operations.metrics import REGISTRY
from reviewer.operations.serializers import JobSerializer
from reviewer.operations.status import require_admin, troubled_jobs


@extend_schema(responses={(200, "text/plain"): str})
@api_view(["GET"])
def metrics(request: Request) -> HttpResponse:
    """Prometheus metrics."""
    require_admin(request.user)
    return HttpResponse(generate_latest(REGISTRY), "text/plain; version=0.0.4; charset=utf-8")


@extend_schema(responses=JobSerializer(many=True))
@api_view(["GET"])
def jobs(request: Request) -> Response:
    """Jobs that have failed."""
    require_admin(request.user)
    return Response(JobSerializer(troubled_jobs(), many=True).data)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def retry_job(request: Request, job_id: int) -> Response:
    """Try again a job that was given up on."""
    require_admin(request.user)
    ledger.retry(Job.objects.filter(pk=get_object_or_404(Job, pk=job_id).pk))
    return Response(status=204)
