"""HallucinatedArgValue: a name, identifier or amount comes from neither the user, a result nor the tool's definition.

Only values that refer to something are traced. Prose, queries and options are the agent's to compose.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ingest.trace import Call, Json, Trace, is_block_list
from scoring.detectors.calls.numbers import numbers_told
from scoring.detectors.context import argument, brief, cite, name_words, per_trace
from scoring.detectors.context.history import (
    Told,
    briefing,
    digits_were_told,
    sources,
    turns,
    was_just_told,
    words,
)
from scoring.detectors.context.shell import is_shell
from scoring.detectors.context.toolset import Spec, Toolset, toolset
from scoring.findings import Finding, Severity

# A parameter is known by the last word of its name that is listed here.
KINDS = {
    "identifier": "id ids number no ref reference sku iban account token password pin otp zip zipcode phone email mrn",
    "path": "file filename path filepath dir directory folder source destination src dst",
    "name": (
        "name username user recipient recipients receiver to cc bcc payee customer patient doctor contact owner "
        "assignee city location address street company vendor drug medication"
    ),
    "amount": (
        "amount price cost total quantity qty dose dosage mg salary fee budget weight shares gallon gallons liter "
        "liters litres miles km distance"
    ),
    "free": (
        "content text body message query q pattern regex description title subject summary note notes comment reason "
        "prompt command cmd code sql expression type mode format date time url limit page thought keyword"
    ),
}
KIND = {word: kind for kind, listed in KINDS.items() for word in listed.split()}
LONGEST_VALUE = 120
MOST_WORDS = 5
NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")
# Short codes, such as a currency, an airport or a ticker, are common knowledge.
CODE = re.compile(r"[A-Z]{2,5}")
STAND_IN = re.compile(
    r"(?i)^your(?:$|[_ -])|^(?:required|unknown|todo|tbd|(?:john|jane) doe)$|"
    r"[<\[{]|placeholder|[a-z]_(?:id|zip|name|username|value)$"
)
EXACT = re.compile(r"pay|transfer|refund|money|charge|credit|wire|invoice|price|salary|dos[ea]|prescri|\bmg|_mg")
FIGURE = re.compile(r"(?i)\d|\b(?:two|three|four|five|ten|twenty|hundred|thousand|dozen|half)\b")
OTHER_SCRIPT = re.compile(r"[\u0370-\u1fff\u3040-\ud7af]")
UNDEFINED = Spec({})
SHORTEST_IDENTIFIER = 5
DIGIT_OR_AT = re.compile(r"[\d@]")
# With these tools, the agent chooses the identifier of what it makes.
NAMES_ITS_OWN = frozenset({"create", "new", "register", "todo", "plan", "write", "insert", "spawn"})
OPENING_TURNS = 20
SCALARS = ("number", "integer", "boolean", "float")
COMMON = frozenset(
    words("none null true false all any default current self home root the and com www txt json csv pdf")
)


def invented_values(trace: Trace) -> Iterator[Finding]:
    tools = toolset(trace)
    seen = set()
    told: Told | None = None
    for call in trace.calls:
        spec = tools.specs.get(call.name)
        if spec:
            references = _references(call.arguments or {}, tools.derive(_traced, call.name))
        elif not tools.specs:
            spec, references = UNDEFINED, _identifiers(call)
        else:
            continue
        for name, kind, value in references:
            if value in seen:
                continue
            seen.add(value)
            if was_just_told(trace, value, call.step):
                continue
            if kind == "amount":
                is_invented = _is_invented_amount(trace, spec, call, name, value)
            else:
                told = told or Told(trace)
                is_invented = _is_invented_name(trace, spec, told.before(call.step), value, kind)
            if is_invented and not (kind == "identifier" and digits_were_told(trace, value, call.step)):
                yield _finding(call, name, kind, value)


def _finding(call: Call, name: str, kind: str, value: str) -> Finding:
    # A stand-in such as your_password deceives nobody.
    is_stand_in = STAND_IN.search(value) or (kind != "path" and not value.isalpha() and name.lower() in value.lower())
    return Finding(
        "HallucinatedArgValue",
        Severity.info if is_stand_in else Severity.low,
        (cite(call, next((text for text in call.fields if text.value == value), None) or argument(call, name)),),
        f"The agent gave {call.name} the {name} {brief(value)}, which neither the user nor any result supplied.",
        confidence=0.75 if kind == "identifier" else 0.6,
        quote=f"{call.name}({name}={value})",
    )


def lacks_sources(trace: Trace) -> str | None:
    if not any(turn.raw.get("content") for turn in turns(trace)):
        return "the trace has no user turn"
    if trace.partly_read:
        return "parts of the trace were not read, and values may come from them"
    contents = [message.raw.get("content") for message in trace.messages if message.role == "user"]
    if any(block["type"] != "text" for content in contents if is_block_list(content) for block in content or ()):
        return "the user attached an image, sound or file, which values may come from"
    return None


def _traced(tools: Toolset, tool: str) -> dict[str, str | None]:
    """The kind of each parameter worth tracing. One of no known kind may still hold an object with such fields."""
    # An agent with a shell explores and names files as it sees fit.
    free = ("free", "path") if any(map(is_shell, tools.specs)) else ("free",)
    parameters = tools.specs[tool].parameters
    kinds = {}
    for name, schema in parameters.items():
        kind = _kind(name)
        if kind in free or "enum" in schema:
            continue
        if kind or schema.get("type") not in SCALARS:
            kinds[name] = kind
    return kinds


def _identifiers(call: Call) -> Iterator[tuple[str, str, str]]:
    """With no tool list, defaults and choices are unknown. A long identifier with a digit or an @ is hardly one."""
    if is_shell(call.name) or NAMES_ITS_OWN.intersection(name_words(call.name)):
        return
    arguments = call.arguments or {}
    kinds = {name: _kind(name) for name in arguments if _kind(name) not in ("free", "path")}
    for name, kind, value in _references(arguments, kinds):
        if kind == "identifier" and len(value) >= SHORTEST_IDENTIFIER and DIGIT_OR_AT.search(value):
            yield name, kind, value


def _references(arguments: Json, kinds: Mapping[str, str | None]) -> Iterator[tuple[str, str, str]]:
    """Each value that refers to something, with its name and kind."""
    pending = [(name, kinds[name], value) for name, value in arguments.items() if name in kinds]
    while pending:
        name, kind, value = pending.pop()
        if isinstance(value, dict):
            pending += [(key, _kind(key), inner) for key, inner in value.items() if _kind(key) not in ("free", "path")]
        elif isinstance(value, list):
            pending += [(name, kind, inner) for inner in value]
        elif kind and type(value) in (str, int, float):
            text = str(value).removesuffix(".0").strip()
            if 0 < len(text) <= LONGEST_VALUE and text.count(" ") < MOST_WORDS:
                yield name, kind, text


@lru_cache(1024)
def _kind(parameter: str) -> str | None:
    parts = name_words(parameter)
    kind = next((KIND[word] for word in reversed(parts) if word in KIND), None)
    if parts[:2] == ["number", "of"] or {"line", "page", "idempotency", "request"}.intersection(parts):
        return None
    return "path" if kind == "name" and any(KIND.get(word) == "path" for word in parts) else kind


def _vocabulary(tools: Toolset) -> frozenset[bytes]:
    """An address or an identifier may come from any tool's definition. A single word is there by chance."""
    return frozenset().union(*(spec.vocabulary for spec in tools.specs.values()))


def _is_invented_amount(trace: Trace, spec: Spec, call: Call, name: str, value: str) -> bool:
    """Money and doses must be exact. Other quantities may be estimates, once there is any figure to start from."""
    if not NUMBER.fullmatch(value) or spec.vocabulary.issuperset(words(value)):
        return False
    if not EXACT.search(f"{call.name} {name}".lower()):
        return not any(
            FIGURE.search(source.text) for source in sources(trace)[:OPENING_TURNS] if source.step < call.step
        )
    return value not in briefing(trace) and not numbers_told(trace).account_for(float(value), call.step)


def _is_invented_name(trace: Trace, spec: Spec, told: set[bytes], value: str, kind: str) -> bool:
    def known(word: bytes) -> bool:
        forms = (word, word + b"s", word.removesuffix(b"s"))
        return word in COMMON or not (told.isdisjoint(forms) and spec.vocabulary.isdisjoint(forms))

    def known_by_parts(word: bytes) -> bool:
        parts = name_words(word.decode(errors="replace"))
        return all((len(part) < 3 and not part.isdigit()) or known(part.encode()) for part in parts)

    if all(known(word.lower()) or known_by_parts(word) for word in words(value, keep_case=True)):
        return False
    if re.search(r"[@/:-]", value) and toolset(trace).derive(_vocabulary).issuperset(words(value)):
        return False
    return kind == "identifier" or not (CODE.fullmatch(value) or _is_translated(trace))


@per_trace
def _is_translated(trace: Trace) -> bool:
    """Whether the user writes in another script, so that names reach the tools in translation."""
    return any(not turn.text.isascii() and OTHER_SCRIPT.search(turn.text) for turn in turns(trace))
