"""API tokens. Only a hash is stored, so a copy of the database lets no one in."""

import secrets
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from ingest.models import Project
from reviewer.models import ApiToken
from reviewer.web.errors import Refused

Scope = ApiToken.Scope

# All that a limited token may call, each with the lookup from a project to the object in the route's path.
SCOPED_CALLS: dict[str, dict[tuple[str, str], str]] = {
    Scope.UPLOADS: {
        ("POST", "uploads"): "pk",
        ("POST", "otlp"): "pk",
        ("POST", "otlp_logs"): "pk",
        ("GET", "upload"): "uploads",
    },
    Scope.GATE: {("POST", "gate"): "pk", ("GET", "decision"): "decisions", ("POST", "give_up"): "decisions"},
}


def issue_token(user: User, name: str, scope: str = Scope.ALL, project: Project | None = None) -> str:
    if (scope == Scope.ALL) != (project is None):
        raise Refused("A limited token needs both a project and what it may do there: send traces, or ask the gate.")
    key = f"tj_{secrets.token_hex(24)}"
    ApiToken.objects.create(user=user, name=name, digest=token_digest(key), scope=scope, project=project)
    return key


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        # Many exporters and collectors can only send a token as `Bearer`.
        is_bearer = authentication.get_authorization_header(request).lower().startswith(b"bearer ")
        self.keyword = "Bearer" if is_bearer else "Token"
        found = super().authenticate(request)
        if found and found[1].scope != Scope.ALL and not _in_scope(found[1], request):
            raise PermissionDenied(f"This token is limited to the {found[1].scope} of project {found[1].project_id}.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(digest=token_digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        return token.user, token


def _in_scope(token: ApiToken, request: Any) -> bool:
    lookup = SCOPED_CALLS[token.scope].get((request.method, request.resolver_match.url_name))
    if lookup is None:
        return False
    [target] = request.resolver_match.kwargs.values()
    if lookup == "pk":
        return target == token.project_id
    return Project.objects.filter(pk=token.project_id or 0, **{lookup: target}).exists()


def token_digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()
