from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from reviewer.web.errors import Refused

FIRST_ADMIN = "owner"


def add_user(username: str, *, admin: bool = False, password: str | None = None) -> User:
    user = User(username=username, is_staff=admin)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(f"{username}: {' '.join(error.messages)}") from error
    user.save()
    return user


def first_admin() -> User:
    """The oldest admin. A new install gets one with no password, to sign in by link."""
    return User.objects.filter(is_staff=True).order_by("pk").first() or add_user(FIRST_ADMIN, admin=True)
