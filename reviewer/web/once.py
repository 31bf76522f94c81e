"""Submitting a form twice does it once.

A page sends a random token with each press (static/js/forms.js). The first request with that token and those values
claims a row, which every web process sees. A repeat waits for the first one's answer, and is sent to the same place.
No body is stored, since it can hold a new secret or a trace's text.
"""

import logging
import re
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from ingest.ledger import OUTAGES
from ingest.trace import Json
from reviewer.models.submissions import Submission
from reviewer.web.middleware import refusal, unavailable

TOKEN = re.compile(r"[0-9a-f]{32}")
LIFETIME = timedelta(minutes=30)
PATIENCE_SECONDS = 60
POLL_SECONDS = 0.05
DIRECTIONS = ("Location", "HX-Redirect", "HX-Refresh")
UNFINISHED = "This was already sent, and has not finished. See whether it took effect before you send it again."

log = logging.getLogger(__name__)


class SubmitOnce(MiddlewareMixin):
    """It comes after the CSRF check, and before sessions, so that a repeated sign-in gets the first one's cookie."""

    def process_view(self, request: Any, view: Any, args: Any, ids: Any) -> HttpResponse | None:
        is_api = getattr(view, "csrf_exempt", False)
        if request.method != "POST" or is_api:
            return None
        token = request.headers.get("X-Submission") or request.POST.get("submission", "")
        if not TOKEN.fullmatch(token):
            return None
        try:
            return _take_turn(request, _key(request, token))
        except OUTAGES as error:
            return unavailable(request, error)

    def process_response(self, request: Any, response: HttpResponse) -> HttpResponse:
        if not hasattr(request, "submission"):
            return response
        claim = Submission.objects.filter(pk=request.submission)
        try:
            if _was_accepted(request, response):
                claim.update(answer=_summary(response))
            else:
                claim.delete()
        except OUTAGES:
            log.exception("outage")  # the answer is still true, so it is still sent
        return response


def _key(request: HttpRequest, token: str) -> str:
    """A form that is changed and sent again is a new submission. The hash is keyed, as a value can be a password."""
    values = [each for each in request.POST.lists() if each[0] != "csrfmiddlewaretoken"]
    files = [(file.name, file.size) for _, chosen in request.FILES.lists() for file in chosen]
    sent = ascii((token, request.get_full_path(), values, files))
    return salted_hmac("tracejury.submission", sent, algorithm="sha256").hexdigest()


def _take_turn(request: Any, key: str) -> HttpResponse | None:
    """None lets the request through, as the one that does the work."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    Submission.objects.filter(created__lt=timezone.now() - LIFETIME).delete()
    while True:
        submission, is_first = Submission.objects.get_or_create(key=key)
        if is_first:
            request.submission = key
            return None
        if submission.answer:
            return _repeat(request, submission.answer)
        if time.monotonic() > deadline:
            return refusal(request, UNFINISHED, 409)
        time.sleep(POLL_SECONDS)


def _was_accepted(request: Any, response: HttpResponse) -> bool:
    """Anything else changed nothing, and may be tried again. A plain form that is drawn again was not accepted."""
    if "Location" in response:
        return not response["Location"].startswith(reverse("login"))
    return bool(request.htmx) and response.status_code < 300


def _summary(response: HttpResponse) -> Json:
    return {
        # On 204, htmx leaves the page as the first answer drew it.
        "status": response.status_code if "Location" in response else 204,
        "headers": {name: response[name] for name in DIRECTIONS if name in response},
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
    }


def _repeat(request: HttpRequest, answer: Json) -> HttpResponse:
    response = HttpResponse(status=answer["status"], headers=answer["headers"] | {"X-Repeated": "true"})
    for cookie in answer["cookies"]:
        response.cookies.load(cookie)
    if settings.SESSION_COOKIE_NAME in response.cookies:
        rotate_token(request)  # as signing in does
    return response
