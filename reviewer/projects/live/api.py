"""OTLP/HTTP, in protobuf and JSON."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, renderer_classes
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request

from ingest import limits
from ingest.readers.formats import opentelemetry, spans
from ingest.readers.native import MALFORMED
from ingest.text import storable
from ingest.trace import Json
from reviewer.access import LEAD, access_project
from reviewer.projects.live.actions import receive
from reviewer.web.errors import Refused, TooLarge

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
BODIES = {PROTOBUF: OpenApiTypes.BINARY, JSON: OpenApiTypes.OBJECT}


class JsonStatus(JSONRenderer):
    """Only refusals are rendered. OTLP wants each as a `google.rpc.Status`, in the encoding of the request."""

    def render(self, data: Any, *_: Any) -> bytes:
        return json.dumps({"message": str(data.get("detail", ""))}).encode()


class ProtobufStatus(BaseRenderer):
    media_type = PROTOBUF
    charset = None
    format = JsonStatus.format  # so that the schema offers no ?format=

    def render(self, data: Any, *_: Any) -> bytes:
        from google.protobuf.descriptor_pb2 import FileDescriptorProto

        # Status is not in the protobuf package. On the wire it is this message: `message` is string field 2.
        return FileDescriptorProto(package=storable(str(data.get("detail", "")))).SerializeToString()


class AsTheRequest(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        renderer = renderers[_kind(request) == PROTOBUF]
        return renderer, renderer.media_type


@extend_schema(request=BODIES, responses={(200, kind): body for kind, body in BODIES.items()})
@api_view(["POST"])
@renderer_classes([JsonStatus, ProtobufStatus])
def otlp(request: Request, project_id: int) -> HttpResponse:
    """Receive OpenTelemetry spans. They may come late, twice or out of order; a trace that grows is scored again."""
    from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as protocol

    lead = access_project(request.user, project_id, LEAD)
    with _refusing_other_bodies(request, "trace"):
        export = _export(request, protocol.ExportTraceServiceRequest)
        found = list(spans.find(export.get("resourceSpans")))
        refused = receive(lead.project, found)
    answer = protocol.ExportTraceServiceResponse()
    if refused:
        answer.partial_success.rejected_spans = refused
        answer.partial_success.error_message = "A span needs a 16-byte trace id and an 8-byte span id."
    elif _lack_content(found):
        answer.partial_success.error_message = opentelemetry.CAPTURE_ADVICE  # with none rejected, it is a warning
    return _respond(request, answer)


@extend_schema(request=BODIES, responses={(200, kind): body for kind, body in BODIES.items()})
@api_view(["POST"])
@renderer_classes([JsonStatus, ProtobufStatus])
def otlp_logs(request: Request, project_id: int) -> HttpResponse:
    """Receive the log records in which some tracers send the messages of their spans. Only GenAI records are kept."""
    from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as protocol

    lead = access_project(request.user, project_id, LEAD)
    with _refusing_other_bodies(request, "log"):
        export = _export(request, protocol.ExportLogsServiceRequest)
        found = list(spans.find(export.get("resourceLogs")))
        wanted = [record for record in found if spans.is_log_record(record) and spans.is_wanted(record)]
        refused = len(found) - len(wanted) + receive(lead.project, wanted)
    answer = protocol.ExportLogsServiceResponse()
    if refused:
        answer.partial_success.rejected_log_records = refused
        answer.partial_success.error_message = "Only GenAI records that name their trace and span are kept."
    return _respond(request, answer)


otlp.cls.content_negotiation_class = AsTheRequest
otlp_logs.cls.content_negotiation_class = AsTheRequest


@contextmanager
def _refusing_other_bodies(request: Request, signal: str) -> Iterator[None]:
    from google.protobuf.message import DecodeError

    try:
        yield
    except (DecodeError, *MALFORMED) as error:
        raise Refused(f"The body is not an OTLP {signal} export in {_kind(request)}: {error}") from error


def _export(request: Request, message_class: Any) -> Any:
    from google.protobuf.json_format import MessageToDict

    kind = _kind(request)
    if kind not in BODIES:
        raise UnsupportedMediaType(kind, f"Send {PROTOBUF} or {JSON}.")
    body = _body(request)
    return json.loads(body) if kind == JSON else MessageToDict(message_class.FromString(body))


def _lack_content(found: list[Json]) -> bool:
    try:
        return opentelemetry.lack_content(found)
    except MALFORMED:  # the worker rejects such a span by name
        return False


def _respond(request: Request, answer: Any) -> HttpResponse:
    from google.protobuf.json_format import MessageToDict

    if _kind(request) == JSON:
        return HttpResponse(json.dumps(MessageToDict(answer)), JSON)
    return HttpResponse(answer.SerializeToString(), PROTOBUF)


def _kind(request: Request) -> str:
    return request.content_type.partition(";")[0].strip().lower()


def _body(request: Request) -> bytes:
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    longest = limits.MAX_OTLP_MB * limits.MB
    if encoding not in ("identity", "gzip"):
        raise UnsupportedMediaType(encoding, "Send the body as it is, or with gzip.")
    stream: Any = request.stream
    if not stream:
        return b""
    if encoding == "gzip":
        stream = gzip.GzipFile(fileobj=stream, mode="rb")
    try:
        body = stream.read(longest + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Refused(f"The gzip data is damaged: {error}") from error
    if len(body) > longest:
        raise TooLarge(f"The request is {limits.over('MAX_OTLP_MB')}.")
    return body
