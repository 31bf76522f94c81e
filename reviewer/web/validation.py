from typing import Any

from rest_framework.serializers import Serializer

from reviewer.web.errors import Invalid


def valid(serializer: type[Serializer], data: Any, *, partial: bool = False) -> dict[str, Any]:
    """The cleaned input, or a refusal that a page and the API can both show."""
    given = serializer(data=data, partial=partial)
    if not given.is_valid():
        raise Invalid(given.errors)
    return given.validated_data
