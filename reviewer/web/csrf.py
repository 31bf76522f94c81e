from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token

from reviewer.web.middleware import refusal

STALE = (
    "This page was out of date, so nothing was done. Try again. "
    "If it keeps happening, allow cookies, and open tracejury at the address that its server prints."
)


def failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    get_token(request)  # sets the cookie that the next try needs
    return refusal(request, STALE, 403)
