from django.contrib.auth.models import User
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails


class PageRequest(HttpRequest):
    """A request that has passed the middleware, and so is signed in."""

    user: User
    htmx: HtmxDetails
