"""`where=FIELD<op>VALUE`: one comparison of a field with what a person typed."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Func, Q, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import Exact, GreaterThan, GreaterThanOrEqual, IsNull, LessThan, LessThanOrEqual

from ingest.paths import MISSING, TEXT_LENGTH
from reviewer.models import Member
from reviewer.traces.fields import Field, field_named
from reviewer.web.errors import Refused

OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
LOOKUPS = {"=": Exact, "<": LessThan, "<=": LessThanOrEqual, ">": GreaterThan, ">=": GreaterThanOrEqual}
CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Condition:
    field: Field
    operator: str
    typed: str

    def holds(self) -> Q:
        """A trace without a value meets no condition but `=null`."""
        if self.typed in MISSING:
            return self._missing()
        member = self.field.member(self.typed)
        if member:
            return self._includes(member)
        if self.operator != "!=":
            return self._compared(LOOKUPS[self.operator])
        differs = self._compared(LessThan) | self._compared(GreaterThan)
        if self.field.number and self.field.text:
            return differs | self._of_the_other_kind()
        return differs

    def without_index(self) -> "Condition":
        """A unary plus keeps SQLite from using a column's index."""
        number, text = (each and _Plus(each) for each in (self.field.number, self.field.text))
        return replace(self, field=replace(self.field, number=number, text=text))

    @property
    def _number(self) -> Any:
        number = self.field.read(self.typed) if self.field.number else None
        if isinstance(number, float) and number.is_integer():
            return int(number)  # or PostgreSQL would pass over the index of a column of integers
        return number

    def _missing(self) -> Q:
        if self.operator == "=":
            return lacks_value(self.field)
        if self.operator == "!=":
            return has_value(self.field)
        raise Refused(f"Give a value after “{self.field.name}{self.operator}”.")

    def _includes(self, member: str) -> Q:
        if self.operator not in ("=", "!="):
            raise Refused(f"“{self.field.name}” holds several choices. Ask for one with = or !=.")
        place = StrIndex(self.field.text, Value(member))
        return Q(GreaterThan(place, 0) if self.operator == "=" else Exact(place, 0))

    def _compared(self, lookup: Any) -> Q:
        if self._number is not None:
            return Q(lookup(self.field.number, self._number))
        if not self.field.text:
            raise Refused(f"“{self.field.name}” takes {self.field.takes}, and “{self.typed}” is not one.")
        return has_text(self.field) & Q(lookup(self.field.text, self.typed))

    def _of_the_other_kind(self) -> Q:
        return has_number(self.field) if self._number is None else has_text(self.field)


class _Plus(Func):
    template = "+%(expressions)s"


def condition(member: Member, written: str) -> Condition:
    name, operator, typed = parts(written)
    field = field_named(member, name)
    if len(typed) > TEXT_LENGTH and not field.indexed:
        raise Refused(f"Only the first {TEXT_LENGTH} characters of “{name}” are kept for filters. Search for the rest.")
    return Condition(field, operator, typed)


def parts(written: str) -> tuple[str, str, str]:
    found = CONDITION.fullmatch(written)
    if not found:
        raise Refused(f"“where” cannot be read. Write a field, one of {' '.join(OPERATORS)} and a value: steps>20.")
    name, operator, typed = found.groups()
    return name.strip(), operator.replace("==", "="), typed.strip()


def has_number(field: Field) -> Q:
    return Q(IsNull(field.number, False))


def has_text(field: Field) -> Q:
    """Its value is text that spells no number."""
    if field.number:
        return Q(IsNull(field.number, True)) & has_value(field)
    return has_value(field)


def has_value(field: Field) -> Q:
    if field.blank is not None:
        return Q(GreaterThan(field.text, field.blank))
    return Q(IsNull(field.text or field.number, False))


def lacks_value(field: Field) -> Q:
    if field.blank is not None:
        return Q(Exact(field.text, field.blank))
    return Q(*(IsNull(each, True) for each in (field.number, field.text) if each))
