from typing import Any

from rest_framework.serializers import CharField, Serializer, ValidationError

from reviewer.web.errors import Invalid


class AsTyped(CharField):
    """Any text or none, unchanged, for an action that has its own words for what is wrong with it."""

    def __init__(self) -> None:
        super().__init__(default="", allow_blank=True, trim_whitespace=False)
        self.validators = []


class PlainWords(CharField):
    """A name in any words, on one line."""

    def to_internal_value(self, data: Any) -> str:
        name = " ".join(super().to_internal_value(data).split())
        # Joiners are part of Persian and Indic words, and of emoji.
        if not name.replace("\u200c", "").replace("\u200d", "").isprintable():
            raise ValidationError("It holds a character that cannot be seen.")
        return name


def valid(serializer: type[Serializer], data: Any, *, partial: bool = False) -> dict[str, Any]:
    """The cleaned input, or a refusal that a page and the API can both show."""
    given = serializer(data=data, partial=partial)
    if not given.is_valid():
        raise Invalid(given.errors)
    return given.validated_data
