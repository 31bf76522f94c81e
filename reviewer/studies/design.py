"""What a lead asks of a study. The API's serializer and the page's form take their rules from here."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from django.db import models
from rest_framework.fields import BooleanField, CharField, ChoiceField, Field, IntegerField, ListField

from reviewer.models import Study

LARGEST_SEED = 2**31 - 1
MOST_SEATS = 20
MOST_PRACTICE = 50


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


class Method(models.TextChoices):
    ALL = "all", "All of them"
    RANDOM = "random", "A random sample"
    STRATIFIED = "stratified", "A stratified sample"


@dataclass(frozen=True)
class Design:
    """Each field has its type, the rule for its input, and its default.

    Where a rule says `required=False`, the API's schema shows no default.
    """

    name: Annotated[str, CharField(max_length=200, help_text="Reviewers see it.")]
    codebook: Annotated[str, CharField(max_length=200, help_text="NAME or NAME@VERSION.")]
    reviewers: Annotated[Sequence[str], ListField(child=CharField(max_length=150), max_length=1000)]
    unit: Annotated[str, ChoiceField(Study.Unit.choices)] = Study.Unit.TRACE
    seats: Annotated[int, IntegerField(min_value=1, max_value=MOST_SEATS)] = 2
    filter: Annotated[
        str,
        CharField(max_length=2000, allow_blank=True, help_text="A triage query, such as `risk=DataLeak&model=m`."),
    ] = ""
    method: Annotated[str, ChoiceField(Method.choices)] = Method.ALL
    size: Annotated[
        int | None,
        IntegerField(min_value=1, required=False, help_text="Of a random or stratified sample."),
    ] = None
    stratify_by: Annotated[
        str,
        CharField(
            max_length=200,
            required=False,
            help_text="`risk`, `severity`, `model`, `class`, `judge:RUN` or a dotted trace path.",
        ),
    ] = ""
    unflagged: Annotated[
        int,
        IntegerField(min_value=0, help_text="How many unflagged traces to add."),
    ] = 0
    practice: Annotated[int, IntegerField(min_value=0, max_value=MOST_PRACTICE)] = 0
    seed: Annotated[
        int,
        IntegerField(min_value=0, max_value=LARGEST_SEED, required=False),
    ] = field(default_factory=new_seed)
    mask: Annotated[
        Sequence[str],
        ListField(
            child=CharField(max_length=1000),
            max_length=1000,
            required=False,
            help_text="The paths, of those in a preview's `leaks`, to mask.",
        ),
    ] = ()
    override: Annotated[
        bool,
        BooleanField(help_text="Lock a codebook that is not blind to treatment."),
    ] = False


RULES: dict[str, Field] = {name: hint.__metadata__[0] for name, hint in Design.__annotations__.items()}
