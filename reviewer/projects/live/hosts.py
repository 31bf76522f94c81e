"""An exporter in a container calls the server by another name, and Django's own refusal would not say what to do."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.views import defaults

from reviewer.projects.live.api import PROTOBUF, JsonStatus, ProtobufStatus

ADVICE = "This server does not answer to that host name. Give it that address as TRACEJURY_PUBLIC_URL or --public-url."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, DisallowedHost):
        return defaults.bad_request(request, exception)
    # Exporters often log only the status line, so the advice is there too.
    if "/otlp/" not in request.path:
        return HttpResponse(ADVICE, "text/plain", 400, ADVICE)
    renderer = ProtobufStatus() if request.content_type == PROTOBUF else JsonStatus()
    return HttpResponse(renderer.render({"detail": ADVICE}), renderer.media_type, 400, ADVICE)
