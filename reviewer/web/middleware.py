import errno
import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db.models import BigIntegerField
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from ingest.ledger import OUTAGES
from reviewer.web.errors import Refused

POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'"
TOO_BIG = "The body is over the limit of {:g} MB. Send traces as a file."
WRONG_METHOD = "This address is not one to open directly, so nothing was done. Go back, and use the button on the page."

log = logging.getLogger(__name__)


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # Back must not bring up a trace that has since been blinded, or one seen before signing out.
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Callable[..., Any]) -> Any:
        if request.htmx:  # a redirect would put the sign-in page where the user's typing was
            return HttpResponse("You are signed out. Sign in from another tab, then try again.", "text/plain", 401)
        if request.method == "POST" and "Referer" in request.headers:
            # The form's own page comes next, since the address that it posts to may have none.
            return redirect_to_login(request.headers["Referer"])
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    def process_view(self, request: Any, view: Any, args: Any, ids: dict[str, Any]) -> HttpResponse | None:
        if any(isinstance(each, int) and each > BigIntegerField.MAX_BIGINT for each in ids.values()):
            return refusal(request, "Nothing has so large an id.", 404)
        return None

    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        if isinstance(error, OUTAGES):
            return unavailable(request, error)
        if isinstance(error, RequestDataTooBig):
            return refusal(request, TOO_BIG.format(settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20), 413)
        if isinstance(error, Refused):
            return refusal(request, str(error), error.status)
        if isinstance(error, PermissionDenied) and request.htmx:
            return refusal(request, str(error), 403)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not isinstance(response, HttpResponseNotAllowed) or request.path.startswith("/api/"):
            return response
        worded = refusal(request, WRONG_METHOD, 405)
        worded["Allow"] = response["Allow"]
        return worded


def refusal(request: Any, message: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    if request.htmx:
        return HttpResponse(message, "text/plain; charset=utf-8", status)
    return render(request, "refused.html", {"message": message}, status=status)


def unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    """Plain text, since a page would need the database."""
    log.error("outage", exc_info=error)
    full = getattr(error, "errno", None) == errno.ENOSPC
    cause = "The server's disk is full." if full else "The server cannot use its database or storage just now."
    message = f"{cause} Try again later."
    headers = {"Retry-After": "5"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=503, headers=headers)
    return HttpResponse(message, "text/plain", 503, headers=headers)
