"""What each source says of a study's population: the codebook, an earlier grader's `labels`, or a judge run."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.core.cache import cache

from ingest.hashing import digest
from ingest.store import load_many
from ingest.text import storable
from ingest.trace import Json, Trace
from reviewer.models import Member, Study
from reviewer.results.rates import judges
from reviewer.results.rates.population import Population
from reviewer.studies import judged
from reviewer.studies.records import class_of
from reviewer.web.errors import Refused
from scoring.codebooks import Codebook
from scoring.results.claims import claims, read
from scoring.results.meanings import NO_ANSWER, guess_meaning, readings
from scoring.results.rates import Rates, Tally
from scoring.results.record import StudyRecord

CODEBOOK = "codebook"
COMPUTED = "The codebook's computed answers"
LABELS = "labels."
MOST_VALUES = 30
MOST_KEYS = 20
# Items that are looked at, to see which keys of `labels` to offer.
LOOKED_AT = 20
KEPT_SECONDS = 24 * 3600


def offered(lead: Member, study: Study) -> dict[str, str]:
    """Each source that may be worth asking for, with its title. The likeliest comes first."""
    sources = {judged.source_of(run): judges.title_of(run) for run in judges.runs_for(study)}
    if _computes(study.codebook.parsed):
        sources[CODEBOOK] = COMPUTED
    population = Population(lead, study)
    first = study.items.filter(practice=False).order_by("pk").values_list("trace", flat=True)[:LOOKED_AT]
    keys = {key for _, trace in load_many(map(population.latest, first)) for key in _values(trace)}
    return sources | {LABELS + key: LABELS + key for key in sorted(keys)[:MOST_KEYS]}


def every_rate(lead: Member, study: Study, record: StudyRecord) -> list[Rates]:
    """For a report: each source that these labels can correct, or else the people's rates alone."""
    population = Population(lead, study)
    found = []
    for source in offered(lead, study):
        with suppress(Refused):
            found.append(tally(population, source))
    answering = [each for each in found if any(each.readings)]
    return [Rates(record, each) for each in answering or [Tally()]]


def tally(population: Population, source: str) -> Tally:
    if not source:
        return Tally()
    if source == CODEBOOK:
        return _codebook(population)
    if source.startswith(LABELS):
        return _labels(population, source.removeprefix(LABELS))
    if source.startswith(judged.PREFIX):
        return _judge(population, source)
    raise Refused("A source is judge:RUN, labels.KEY or codebook.")


def value_hash(source: str, value: str) -> str:
    return digest([source, value])


def _judge(population: Population, source: str) -> Tally:
    run = judged.run_named(population.study.project_id, source)
    design = population.study.design
    only_items = run.study_id and design["items"] < design["population"]
    found = _counted(population, judges.answers(population, run), whole=not only_items)
    found.source = source
    found.title = judges.title_of(run)
    found.tuned, found.fitted = judges.tuned_items(population.study, run)
    return found


def _codebook(population: Population) -> Tally:
    codebook = population.study.codebook.parsed
    if not _computes(codebook):
        raise Refused(f"{codebook.name} computes no answer: only people or a judge can answer its questions.")
    asked = claims(codebook)

    def reading(trace: Trace) -> str:
        return json.dumps(read(asked, codebook.classify(trace), codebook.computed_answers(trace)))

    found = _counted(population, _read_once(population.study, CODEBOOK, list(population.strata), reading))
    found.source = CODEBOOK
    found.title = COMPUTED
    return found


def _labels(population: Population, key: str) -> Tally:
    study = population.study
    codebook = study.codebook.parsed
    source = LABELS + key
    latest = {unit: population.latest(unit) for unit in population.strata}
    labels = _read_once(study, LABELS, list(latest.values()), _values)
    values = {unit: labels[pk][key] for unit, pk in latest.items() if key in labels.get(pk, ())}
    if not values:
        raise Refused(f"None of the traces that this study was drawn from has a value at {source}.")
    commonest = Counter(values.values()).most_common(MOST_VALUES)
    chosen = dict(study.meanings.values_list("value_sha256", "meaning"))
    meanings = {
        value: chosen.get(value_hash(source, value), guess_meaning(codebook, key, value)) for value, _ in commonest
    }
    said = {value: json.dumps(reading) for value, reading in readings(codebook, meanings).items()}
    found = _counted(population, {unit: said[value] for unit, value in values.items() if value in said})
    found.source = found.title = source
    for value, units in commonest:
        meaning = None if meanings[value] == NO_ANSWER else meanings[value]
        found.mapping.append({"value": value, "meaning": meaning, "units": units})
    return found


def _counted(population: Population, said: Mapping[int, str], *, whole: bool = True) -> Tally:
    """`said` holds each answered unit's reading as JSON text, so that equal ones are counted together."""
    numbers = {text: at for at, text in enumerate(sorted(set(said.values())))}
    found = Tally(readings=list(map(json.loads, numbers)))
    found.items = [(item, numbers[said[unit]]) for item, unit in population.items.items() if unit in said]
    if whole:
        cells = Counter((population.strata[unit], numbers[text]) for unit, text in said.items())
        found.cells = sorted((stratum, at, units) for (stratum, at), units in cells.items())
    return found


def _read_once(study: Study, what: str, trace_ids: list[int], reader: Callable[[Trace], Any]) -> dict[int, Any]:
    """A stored trace never changes, so the same ids give the same result. It is kept in memory only."""
    key = "rates:" + digest([str(study.created), what, trace_ids])
    found = cache.get(key)
    if found is None:
        found = {pk: reader(trace) for pk, trace in load_many(trace_ids)}
        cache.set(key, found, KEPT_SECONDS)
    return found


def _computes(codebook: Codebook) -> bool:
    return any(map(codebook.origin, (*codebook.asked, *codebook.options)))


def _values(trace: Trace) -> dict[str, str]:
    return dict(_flattened(trace.record.get("labels") or {}, ""))


def _flattened(labels: Json, prefix: str) -> Iterator[tuple[str, str]]:
    """Each label as text. An object stands for its `class`, `label` or `value`, and its keys are labels too."""
    for name, label in labels.items():
        key = storable(prefix + name)
        text = class_of(label)
        if isinstance(label, dict):
            text = text or class_of(label.get("value"))
            if not prefix:
                yield from _flattened(label, f"{key}.")
        if text:
            yield key, text
