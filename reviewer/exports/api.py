from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from reviewer.access import ANALYST, access_project, access_results
from reviewer.exports import actions
from reviewer.exports.serializers import BundleQuery, ExportQuery
from reviewer.exports.streams import CONTENT_TYPES, FORMATS
from reviewer.traces.serializers import TraceQuery

SUFFIX = OpenApiParameter("suffix", location="path", enum=FORMATS)
FILES = {(200, CONTENT_TYPES[suffix]): OpenApiTypes.BINARY for suffix in FORMATS}


@extend_schema(parameters=[SUFFIX, ExportQuery], responses=FILES)
@api_view(["GET"])
def study(request: Request, study_id: int, suffix: str) -> StreamingHttpResponse:
    """The study's native traces, each with its `review`."""
    return actions.export_study(access_results(request.user, study_id)[1], suffix, request.query_params)


@extend_schema(parameters=[BundleQuery], responses={(200, CONTENT_TYPES["zip"]): OpenApiTypes.BINARY})
@api_view(["GET"])
def bundle(request: Request, study_id: int) -> StreamingHttpResponse:
    """A closed study with its codebook, log, report and hashes, for `tracejury verify`."""
    return actions.export_bundle(*access_results(request.user, study_id), request.query_params)


@extend_schema(parameters=[SUFFIX, TraceQuery, ExportQuery], responses=FILES)
@api_view(["GET"])
def traces(request: Request, project_id: int, suffix: str) -> StreamingHttpResponse:
    """The traces that pass a triage filter, each with its findings in `review`."""
    return actions.export_traces(access_project(request.user, project_id, ANALYST), suffix, request.query_params)
