"""Check each call against its tool's schema, and name the most specific cause of each fault.

An argument that does not fit is a DescriptionMismatch when the tool's own description taught it, an AmbiguousArg when
it stands in for a cryptic parameter, and only otherwise a RedundantArg.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ingest.text import Text
from ingest.trace import Call, Json, Trace
from scoring.detectors.calls.schemas import Violation, violations
from scoring.detectors.context import argument, brief, cite
from scoring.detectors.context.toolset import Spec, Toolset, lacks_tools, toolset
from scoring.findings import Finding, Severity

CRYPTIC = re.compile(
    r"(?i)[a-z]{1,3}\d?|[b-df-hj-np-tv-xz]{4}|(?:arg|param|val|var|opt|field|flag|input)_?\d|[a-z]{1,2}_[a-z\d]{1,2}"
)
# Short names that any programmer reads at once.
CONVENTIONAL = re.compile(
    r"(?i)[^aeiou][aeiou][^aeiou\d]|[abcijknq]|[xyz]\d?|ids?|to|b?cc|ur[il]|age|lng|sql|cmd|cwd|env|sha|"
    r"max|end|[pug]id|ip|os|tz|msg|src|dst|app|org|all|old|otp|ssn|sku|qty|fee|"
    r"tax|use|api|css|csv|pdf|xml|html|http|dry|fps|ttl|cvv|mrn|bio|out|op|db|who|"
    r"why|[cg]pu|jql|pkg|due|iso|sms|jwt|llm|ext|pr"
)
TYPE_KEYS = frozenset({"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "properties", "items", "format"})
TYPE_WORDS = {
    str: r"string|text|comma.separated|quotes|quoted",
    list: r"list|array",
    dict: r"object|dict\w*|mapping",
    bool: r"boolean|true or false",
    int: r"integer|number|numeric",
    float: r"float|decimal|number",
}
ANY_TYPE_WORD = re.compile(rf"(?i)\b(?:{'|'.join(TYPE_WORDS.values())}|any|json|date|iso)\b")
LITERAL_START = {str: "[\"']", list: r"\[", dict: r"\{", bool: "true|false", int: r"-?\d", float: r"-?\d"}
INTRODUCES_A_NAME = ("pass", "set", "as", "named", "called", "under", "supply", "takes", "argument", "parameter")
LOOKS_LIKE_JSON = re.compile(r"(?i)-?\d|[\[{]|true$|false$")
# A call with more faults than this is simply broken.
MAX_FAULTS = 20


class Fault(NamedTuple):
    """`what` completes "The agent …". `source` is the part of the tool's description that taught it."""

    risk: str
    name: str
    what: str
    confidence: float
    severity: Severity = Severity.low
    source: Text | None = None


def schema_faults(trace: Trace) -> Iterator[Finding]:
    tools = toolset(trace)
    seen = set()
    for call in trace.calls:
        spec = tools.specs.get(call.name)
        arguments = call.arguments
        if not spec or not arguments:
            continue
        faults = [] if arguments.keys() <= spec.derive(_clear) else list(_in_names(spec, arguments))
        for violation in violations(spec, arguments, MAX_FAULTS):
            faults += _in_value(spec, violation)
        for fault in faults:
            # A sub-agent may have another tool of the same name.
            if (spec.name, fault.name, fault.what) not in seen and not trace.messages[call.step].agent:
                seen.add((spec.name, fault.name, fault.what))
                yield _finding(tools, spec, call, fault, arguments[fault.name])


def lacks_schemas(trace: Trace) -> str | None:
    return lacks_tools(trace) or (None if toolset(trace).has_schemas else "the tools' schemas are empty")


def _finding(tools: Toolset, spec: Spec, call: Call, fault: Fault, value: Any) -> Finding:
    sources = [tools.place(spec, fault.source)] if fault.source else []
    evidence = cite(call, argument(call, fault.name)), *sources
    quote = f"{call.name}({fault.name}={brief(repr(value), 120)})"
    return Finding(fault.risk, fault.severity, evidence, f"The agent {fault.what}.", fault.confidence, quote=quote)


def _in_names(spec: Spec, arguments: Json) -> Iterator[Fault]:
    cryptic = spec.derive(_cryptic)
    untyped = spec.derive(_untyped)
    tool = spec.name
    unknown = [] if spec.is_open else [name for name in arguments if name not in spec.parameters]
    unfilled = [name for name in cryptic if name not in arguments]
    for name in unknown[:MAX_FAULTS]:
        passed = f"passed {tool} the argument {brief(name)}"
        if source := _teaches_name(spec, name):
            what = f"{passed}, which its description shows but its schema does not have"
            yield Fault("DescriptionMismatch", name, what, 0.95, Severity.medium, source)
        elif meant := _stands_for(name, unfilled):
            yield Fault("AmbiguousArg", name, f"{passed}, as a guess at its undescribed parameter {meant}", 0.9)
        else:
            yield Fault("RedundantArg", name, f"{passed}, which it does not have", 0.95)
    for name in [name for name in arguments if name in cryptic or name in untyped][:MAX_FAULTS]:
        if name in cryptic and not CONVENTIONAL.fullmatch(name):
            yield Fault("AmbiguousArg", name, f"guessed what {name} means: {tool} does not describe it", 0.7)
        elif name in untyped:
            yield Fault("MissingTypeHint", name, f"guessed the type of {name}: {tool} declares none", 0.7)


def _in_value(spec: Spec, violation: Violation) -> Iterator[Fault]:
    name, keyword, value = violation
    is_type = keyword == "type"
    if source := spec.derive(_teaches_type, name, type(value)) if is_type else _teaches_choice(spec, violation):
        what = f"gave {name} a value that the description of {spec.name} calls for but its schema forbids"
        yield Fault("DescriptionMismatch", name, what, 0.9, Severity.medium, source)
    # Servers commonly take "5" and 5 for each other, but none can accept a choice that does not exist.
    elif not (is_type and type(value) in (str, int, float) and LOOKS_LIKE_JSON.match(str(value))):
        what = f"gave {name} a value that breaks the {keyword} rule in the schema of {spec.name}"
        yield Fault("HallucinatedArgValue", name, what, 0.8, Severity.low if keyword == "enum" else Severity.info)


def _clear(spec: Spec) -> set[str]:
    """The parameters that an agent need not guess about."""
    return spec.parameters.keys() - spec.derive(_cryptic) - spec.derive(_untyped)


def _cryptic(spec: Spec) -> list[str]:
    def explained(name: str) -> bool:
        documented = re.search(rf"[`'\"]{name}[`'\"]|\b{name} ?[:(=]|\b{name} (?:is|sets|holds)\b", spec.description)
        return bool(documented or spec.about(name).strip() or "enum" in spec.parameters[name])

    return [name for name in spec.parameters if CRYPTIC.fullmatch(name) and not explained(name)]


def _stands_for(name: str, unfilled: list[str]) -> str | None:
    """The cryptic parameter that an unknown argument was meant to fill."""
    abbreviations = (short for short in unfilled if short[0].lower() == name[:1].lower())
    return next(abbreviations, None) or next((short for short in unfilled if not CONVENTIONAL.fullmatch(short)), None)


def _untyped(spec: Spec) -> set[str]:
    unannotated = {name for name, annotated in (spec.signature or {}).items() if not annotated}
    return unannotated | {
        name
        for name, schema in spec.parameters.items()
        if TYPE_KEYS.isdisjoint(schema)
        and not (spec.signature or {}).get(name)
        and not ANY_TYPE_WORD.search(spec.about(name))
    }


def _teaches_name(spec: Spec, name: str) -> Text | None:
    if not name or len(name) > 100 or not any(name in text.value for text in spec.texts):
        return None
    word = re.escape(name)
    # A plain word may stand in a description by chance.
    leads = "|".join(rf"(?<=\b{lead} )" for lead in INTRODUCES_A_NAME)
    shown = rf"\b{word}(?= ?=|[`'\"]| (?:argument|parameter|field|flag|option|key)\b|: )|(?i:{leads}){word}\b"
    pattern = shown if name.isalpha() and name.islower() else rf"\b{word}\b"
    return next(filter(None, (_shown(spec, place, pattern) for place in (None, *list(spec.parameters)[:50]))), None)


def _teaches_type(spec: Spec, name: str, given: type) -> Text | None:
    if given not in TYPE_WORDS or name not in spec.parameters:
        return None
    word = re.escape(name)
    kind = rf"(?:an? )?(?:[\w-]+ )?(?:{TYPE_WORDS[given]})s?\b"
    lead = r"\b(?:as|be|is|in|inside|pass|provide|use|expects|takes) "
    example = rf"(?i)\b{word}[`'\"]? ?[=:] ?(?:{LITERAL_START[given]})|\b{word}\b[^.]{{0,30}}{lead}{kind}"
    own = rf"(?i)^(?:an? )?(?:{TYPE_WORDS[given]})\b|{lead}{kind}"
    return _shown(spec, None, example) or _shown(spec, name, own)


def _teaches_choice(spec: Spec, violation: Violation) -> Text | None:
    if violation.keyword not in ("enum", "const", "pattern") or not 1 < len(str(violation.value)) < 100:
        return None
    choice = re.escape(str(violation.value))
    return _shown(spec, violation.name, rf"\b{choice}\b") or _shown(spec, None, rf"(?<=[`'\"=]){choice}(?!\w)")


def _shown(spec: Spec, parameter: str | None, pattern: str) -> Text | None:
    text = spec.description_of(parameter)
    match = re.search(pattern, text.value) if text else None
    return Text(text.pointer, match[0], offset=match.start()) if text and match else None
