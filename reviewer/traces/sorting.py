"""`sort=FIELD` or `-FIELD`. Either way, numbers come first, then text, then the traces without a value."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Case, F, Q, When
from django.http import QueryDict

from reviewer.models import Member
from reviewer.traces.conditions import has_number, has_text, lacks_value
from reviewer.traces.fields import Field, field_named
from reviewer.traces.query import read

WORST_FIRST = ("-severity", "pk")


class Part(NamedTuple):
    """A stretch of a sorted list, which one index can give in order: by `key`, then by id."""

    holds: Q
    key: Any


@dataclass(frozen=True)
class Sort:
    field: Field
    descending: bool

    def __str__(self) -> str:
        return "-" * self.descending + self.field.name

    @property
    def parts(self) -> list[Part]:
        parts = []
        if self.field.number:
            parts.append(Part(has_number(self.field), self.field.number))
        if self.field.text:
            parts.append(Part(has_text(self.field), self.field.text))
        return [*parts, Part(lacks_value(self.field), F("pk"))]

    @property
    def ordering(self) -> list[Any]:
        """The parts as one `order_by`, for reading a whole view."""
        keys: list[Any] = [*(Case(When(part.holds, then=part.key)) for part in self.parts[:-1]), F("pk")]
        return [key.desc(nulls_last=True) if self.descending else key.asc(nulls_last=True) for key in keys]


def sort_of(member: Member, query: QueryDict) -> Sort | None:
    """None for worst first."""
    written = read(query).get("sort")
    if not written:
        return None
    return Sort(field_named(member, written.removeprefix("-")), descending=written.startswith("-"))
