from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from django.db import transaction

from reviewer.models import Item, Member, Study
from reviewer.models.rates import ReadDisagreement
from reviewer.results.latest import figures_of
from reviewer.results.rates import judges, sources
from reviewer.results.rates.population import Population
from reviewer.web.errors import Refused
from scoring.results.claims import Claim
from scoring.results.rates import Rates, Tally
from scoring.results.record import ItemResult


class Disagreement(NamedTuple):
    item: Item
    result: ItemResult
    claims: list[Claim]
    judged: judges.Judged
    tuned: bool


def rates_of(lead: Member, study: Study, source: str) -> Rates:
    """With no source, the people's rates alone."""
    return Rates(figures_of(study).record, sources.tally(Population(lead, study), source))


def first_rates(lead: Member, study: Study, offered: Mapping[str, str]) -> Rates:
    """By the first source that has answers for these labels to correct."""
    for source in offered:
        with suppress(Refused):
            rates = rates_of(lead, study, source)
            if any(rates.tally.readings):
                return rates
    return Rates(figures_of(study).record, Tally())


@transaction.atomic
def set_meanings(study: Study, meanings: Mapping[str, str]) -> None:
    """By the hash of each value."""
    for value_sha256, meaning in meanings.items():
        study.meanings.update_or_create(value_sha256=value_sha256, defaults={"meaning": meaning})


def disagreements(lead: Member, study: Study, source: str) -> list[Disagreement]:
    """Where the people and a judge run differ. Call `mark_read` on those that are shown."""
    run = judges.run_named(study, source)
    rates = rates_of(lead, study, source)
    judged = judges.judged(Population(lead, study), run)
    found = rates.disagreements()
    items = study.items.select_related("trace").in_bulk([result.id for result, _ in found])
    return [
        Disagreement(items[result.id], result, claims, judged[items[result.id].trace_id], result.id in rates.tuned)
        for result, claims in found
        if result.id in items
    ]


def mark_read(study: Study, source: str, shown: list[Disagreement]) -> None:
    """A question that is revised from now on may have been fitted to these items."""
    run = judges.run_named(study, source)
    read = [ReadDisagreement(item=each.item, run=run) for each in shown]
    ReadDisagreement.objects.bulk_create(read, ignore_conflicts=True)
