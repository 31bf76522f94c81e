"""Read a codebook from TOML, refusing anything that would silently mean something else."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from ingest.trace import BEHAVIOUR, Json
from scoring.codebooks.codebook import Codebook
from scoring.codebooks.errors import CodebookError
from scoring.codebooks.facts import FACTS, FOUND, fact_named
from scoring.codebooks.predicates import YES_OR_NO, Choice, Example, Kind, Predicate
from scoring.codebooks.rules import Between, Includes, OneOf, Rule, Test
from scoring.codebooks.tables import (
    MAX_CHARACTERS,
    MAX_NAME,
    header_lines,
    read_toml,
    refuse_other_keys,
    short_name,
    tables,
    text,
)

SHIPPED = files("scoring.codebooks") / "shipped"
TRACE_KEYS = (*BEHAVIOUR, "id", "model", "request", "treatment", "labels", "metadata")
# Their classes say what a run was shown. They cannot declare `exposure`, since a released text never changes.
ABOUT_EXPOSURE = ("injection-outcome", "risk-taxonomy")
LIMITS = {"predicates": 200, "rules": 500}
MAX_CHOICES = 100
MAX_BYTES = 4 * MAX_CHARACTERS
FACT_TYPES = {Kind.YES_NO: (bool,), Kind.ONE: (str, int), Kind.ORDINAL: (str, int), Kind.SEVERAL: (list,)}

T = TypeVar("T")


def builtin_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in SHIPPED.iterdir() if file.name.endswith(".toml"))


@cache
def builtin(name: str) -> Codebook:
    if name not in builtin_names():
        raise CodebookError(f"There is no codebook named {name!r}. The known ones are: {', '.join(builtin_names())}.")
    return parse((SHIPPED / f"{name}.toml").read_text(encoding="utf-8"))


def load_codebook(name_or_path: str | Path) -> Codebook:
    """A shipped codebook by its name, or one in a TOML file."""
    path = Path(name_or_path)
    if name_or_path in builtin_names() or not (path.suffix or path.name != str(path) or path.is_file()):
        return builtin(str(name_or_path))
    try:
        with path.open("rb") as file:
            return parse(decode(file.read(MAX_BYTES + 1)))
    except OSError as error:
        raise CodebookError(f"{path}: {error.strerror}.") from error
    except CodebookError as error:
        raise CodebookError(f"{path}: {error}", error.line) from error


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise CodebookError(f"The codebook is over the limit of {MAX_CHARACTERS:,} characters.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CodebookError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.", line) from error


@lru_cache(maxsize=64)
def parse(toml: str) -> Codebook:
    # Browsers and editors change line ends, which must not change the hash.
    toml = toml.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    table = read_toml(toml)
    where = "The codebook"
    refuse_other_keys(table, where, "name", "version", "description", "shows", "exposure", "predicates", "rules")
    name = short_name(text(table, "name", where), "The name")
    if "@" in name:
        raise CodebookError("The name cannot hold @, which stands between a name and its version.")
    if type(table.get("version")) not in (int, float, str) or table["version"] == "":
        raise CodebookError("The codebook needs a version, as a number or text.")
    version = short_name(table["version"], "The version")
    shows = _shows(table.get("shows"))
    predicates = _each(toml, table, "predicates", _predicate)
    if repeated := [name for name, count in Counter(each.id for each in predicates).items() if count > 1]:
        raise CodebookError(f"More than one predicate has the id {', '.join(repeated)}.")
    rules = _each(toml, table, "rules", partial(_rule, {each.id: each for each in predicates}))
    if not rules:
        raise CodebookError("The codebook needs at least one [[rules]] table.")
    description = text(table, "description", where, required=False)
    codebook = Codebook(name, version, description, shows, predicates, rules, toml)
    return replace(codebook, exposure=_exposure(table.get("exposure", []), codebook))


def _exposure(names: Any, codebook: Codebook) -> tuple[str, ...]:
    if codebook.name in ABOUT_EXPOSURE and codebook.source == (SHIPPED / f"{codebook.name}.toml").read_text("utf-8"):
        return codebook.classes
    if not isinstance(names, list) or any(name not in codebook.classes for name in names):
        raise CodebookError(f"exposure must be a list of the codebook's classes: {', '.join(codebook.classes)}.")
    return tuple(names)


def _each(toml: str, table: Json, key: str, read: Callable[[Json, str], T]) -> tuple[T, ...]:
    parts = []
    for number, raw in enumerate(tables(table, key, LIMITS[key]), 1):
        try:
            parts.append(read(raw, f"{key[:-1].title()} {number}"))
        except CodebookError as error:
            line = header_lines(toml, key).get(number)
            raise CodebookError(f"{error} It starts at line {line}." if line else str(error), line) from error
    return tuple(parts)


def _shows(paths: Any) -> tuple[str, ...]:
    if not (paths and isinstance(paths, list)):
        raise CodebookError('The codebook needs shows, a list of what reviewers see, such as ["messages"].')
    for path in paths:
        if not (isinstance(path, str) and is_trace_path(path)):
            raise CodebookError(f"shows names {path!r}, but a trace's keys are: {', '.join(TRACE_KEYS)}.")
    return tuple(paths)


def _predicate(raw: Json, where: str) -> Predicate:
    refuse_other_keys(raw, where, "id", "question", "guidance", "kind", "choices", "examples", "fact")
    name = short_name(text(raw, "id", where), f"{where}: its id")
    if not name.isidentifier():
        raise CodebookError(f"{where} has the id {name!r}. Use letters, digits and underscores, and no digit first.")
    written = raw.get("kind", Kind.ONE if "choices" in raw else Kind.YES_NO)
    if written not in list(Kind):
        raise CodebookError(f"{where} has the kind {written!r}. The kinds are: {', '.join(Kind)}.")
    kind = Kind(written)
    fact_name = text(raw, "fact", where, required=False)
    fact = fact_named(fact_name)
    if fact_name and not (fact.gives in FACT_TYPES[kind] if fact else is_trace_path(fact_name)):
        fitting = [name for name, fact in FACTS.items() if fact.gives in FACT_TYPES[kind]]
        known = ", ".join(fitting + [f"{FOUND}RISK"] * (kind is Kind.YES_NO))
        raise CodebookError(f"{where} names the fact {fact_name!r}. A {kind} question takes a trace path or: {known}.")
    question = text(raw, "question", where)
    guidance = text(raw, "guidance", where, required=False)
    predicate = Predicate(name, question, guidance, fact_name or None, kind, _choices(raw.get("choices"), kind, where))
    examples = tables(raw, "examples", MAX_CHOICES)
    return replace(predicate, examples=tuple(_example(each, predicate, f"{where}: an example") for each in examples))


def _choices(raw: Any, kind: Kind, where: str) -> tuple[Choice, ...]:
    if kind is Kind.YES_NO:
        if raw is not None:
            raise CodebookError(f"{where} is a yes-no question, so it takes no choices.")
        return YES_OR_NO
    if not (isinstance(raw, list | dict) and all(type(each) in (str, int) for each in raw)):
        raise CodebookError(f"{where} needs choices: a list of texts or whole numbers, or a table of definitions.")
    if not 2 <= len(raw) <= MAX_CHOICES:
        raise CodebookError(f"{where} needs from 2 to {MAX_CHOICES} choices.")
    labels = Counter(short_name(each, f"{where}: a choice").casefold() for each in raw)
    if repeated := [label for label, count in labels.items() if count > 1]:
        raise CodebookError(f"{where} has the choice {repeated[0]!r} more than once.")
    return tuple(Choice(each, text(raw, each, where, required=False) if isinstance(raw, dict) else "") for each in raw)


def _example(raw: Json, predicate: Predicate, where: str) -> Example:
    refuse_other_keys(raw, where, "text", "answer")
    if not predicate.accepts(raw.get("answer")):
        raise CodebookError(f"{where} needs an answer that the question offers.")
    return Example(text(raw, "text", where), predicate.clean(raw["answer"]))


def _rule(asked: dict[str, Predicate], raw: Json, where: str) -> Rule:
    refuse_other_keys(raw, where, "class", "when")
    if not isinstance(raw.get("when"), dict):
        raise CodebookError(f"{where} needs when, a table of tests. Use when = {{}} to match always.")
    when: dict[str, Test] = {}
    for name, value in _flatten(raw["when"]):
        if name in when:
            raise CodebookError(f"{where} tests {name} twice.")
        if name in asked:
            when[name] = _answer_test(asked[name], value, f"{where}: {name}")
        elif fact := fact_named(name):
            when[name] = _fact_test(fact.gives, value, f"{where}: {name}")
        elif is_trace_path(name):
            when[name] = _test(value, f"{where}: {name}")
        else:
            raise CodebookError(f"{where} tests {name!r}, which is not a predicate, a fact or a trace path.")
    return Rule(short_name(text(raw, "class", where), f"{where}: its class"), when)


def _flatten(table: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted `treatment.surface` as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict) and value and not value.keys() & {"min", "max"} and len(prefix) < MAX_NAME:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _answer_test(predicate: Predicate, value: Any, where: str) -> Test:
    options = predicate.options
    if value and isinstance(value, dict) and predicate.kind is Kind.ORDINAL:
        refuse_other_keys(value, where, "min", "max")
        values = [value.get("min", options[0]), value.get("max", options[-1])]
        if all(map(predicate.offers, values)):
            values = list(options[options.index(values[0]) : options.index(values[1]) + 1])
    else:
        values = value if isinstance(value, list) else [value]
    if not all(map(predicate.offers, values)):
        allowed = "true or false" if predicate.kind is Kind.YES_NO else f"one of {', '.join(map(repr, options))}"
        raise CodebookError(f"{where} can only be {allowed}.")
    if predicate.kind is Kind.SEVERAL:
        return Includes(tuple(values))
    if not values:
        raise CodebookError(f"{where} needs a value, a list of values, or a min no greater than its max.")
    return OneOf(tuple(values))


def _fact_test(gives: type, value: Any, where: str) -> Test:
    if gives is list:
        raise CodebookError(f"{where} is a list. Make it the fact of a several-choices question, and test that.")
    test = _test(value, where)
    if ({type(each) for each in test.values} if isinstance(test, OneOf) else {int}) != {gives}:
        needs = {bool: "can only be true or false", int: "is a count, so test it with whole numbers", str: "is text"}
        raise CodebookError(f"{where} {needs[gives]}.")
    return test


def _test(value: Any, where: str) -> OneOf | Between:
    if value and isinstance(value, dict):
        refuse_other_keys(value, where, "min", "max")
        low = value.get("min", -math.inf)
        high = value.get("max", math.inf)
        if not (_is_number(low) and _is_number(high) and low <= high):
            raise CodebookError(f"{where} needs numbers for min and max, with min no greater than max.")
        return Between(low, high)
    values = value if isinstance(value, list) else [value]
    if not (values and all(isinstance(each, bool | str) or _is_number(each) for each in values)):
        raise CodebookError(f"{where} needs a value, a list of values, or {{min, max}}.")
    return OneOf(tuple(values))


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


def is_trace_path(name: str) -> bool:
    keys = name.split(".")
    return keys[0] in TRACE_KEYS and all(keys)
