from typing import Any

from rest_framework.serializers import CharField, Serializer

from reviewer.web.errors import Invalid


class AsTyped(CharField):
    """Any text or none, unchanged, for an action that has its own words for what is wrong with it."""

    def __init__(self) -> None:
        super().__init__(default="", allow_blank=True, trim_whitespace=False)
        self.validators = []


def valid(serializer: type[Serializer], data: Any, *, partial: bool = False) -> dict[str, Any]:
    """The cleaned input, or a refusal that a page and the API can both show."""
    given = serializer(data=data, partial=partial)
    if not given.is_valid():
        raise Invalid(given.errors)
    return given.validated_data
