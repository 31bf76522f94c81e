from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import transaction

from reviewer.models import Item, Member, Study
from reviewer.models.rates import ReadDisagreement
from reviewer.results.latest import figures_of
from reviewer.results.rates import judges, sources
from reviewer.results.rates.population import Population
from reviewer.studies.judged import run_named
from reviewer.web.errors import Refused
from scoring.results.claims import Claim
from scoring.results.rates import Rates, Tally
from scoring.results.record import ItemResult


class Disagreement(NamedTuple):
    item: Item
    result: ItemResult
    claims: list[Claim]
    judged: judges.Judged
    reasons: list[str]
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


def read_disagreements(
    lead: Member, study: Study, rates: Rates, found: Sequence[tuple[ItemResult, list[Claim]]]
) -> list[Disagreement]:
    """These of `rates.disagreements()`, with the judge's reasons. A later revision may be fitted to them."""
    run = run_named(study.project_id, rates.tally.source)
    population = Population(lead, study)
    said = judges.judged(population, run)
    items = study.items.select_related("trace").in_bulk([result.id for result, _ in found])
    shown = []
    for result, claims in found:
        item = items[result.id]
        questions = {claim.question.id for claim in claims if claim.question}
        reasons = judges.reasons(population, run, item.trace_id, questions)
        shown.append(Disagreement(item, result, claims, said[item.trace_id], reasons, result.id in rates.tuned))
    read = [ReadDisagreement(item=each.item, run=run) for each in shown]
    ReadDisagreement.objects.bulk_create(read, ignore_conflicts=True)
    return shown
