"""VersionConflict: the agent uses a deprecated tool or parameter although a current one is offered."""

import re
from collections.abc import Iterator

from ingest.text import Text
from ingest.trace import Call, Trace
from scoring.detectors.context import argument, cite
from scoring.detectors.context.toolset import Spec, Toolset, toolset
from scoring.findings import Finding, Severity

# The word must be said of the tool itself: "lists deprecated packages" is not.
RETIRED = (
    r"(?:deprecated|obsolete|outdated|superseded|retired|discontinued|sunset|phased out|end.of.life|"
    r"no longer (?:supported|maintained|recommended|updated)|replaced by)"
)
NOTICE = re.compile(
    rf"(?i)(?:^|[\[(*@]|[.:;!-] ){RETIRED}(?=\s*+(?:[\])*:.,;!—–-]|$|since|in |as of|by |use |and |tool|version))"
    r"|(?:^|[\[(]|\. )(?:legacy|old(?:er)?)\b(?=\s*+(?:[\]):.;,]|version|tool|endpoint|api|interface))"
    r"|\b(?:this(?: \w+)?|it) (?:is|has been|was|will be) "
    rf"(?:now |being )?(?:{RETIRED}|removed in|(?:an? |the )?legacy)"
    r"|(?:^|[.;] )(?:(?:superseded|replaced) by|(?:will be|to be|scheduled for) remov)"
    r"|\b(?:kept|retained|only) for (?:backwards? )?compatibility|"
    r"\b(?:migrate to|new code should|do not use (?:this|it)[.;:])"
)
ABOUT_A_PARAMETER = re.compile(r"(?i)\W*+the \W?\w+\W? (?:argument|parameter|field)")
VERSIONED = re.compile(r"(?i)(.+?)[_.-]?v(\d{1,4})")
OLD_NAME = re.compile(r"(?i)^(?:legacy|old|deprecated)_|_(?:legacy|old|deprecated)$")
NEW_NAME = re.compile(r"(?i)_new$")
REPLACES = re.compile(
    r"(?i)\b(?:replaces|supersedes|successor (?:to|of)|replacement for|new(?:er)? version of) (?:the )?"
    r"(?:deprecated |old(?:er)? |legacy )?\W?([\w.-]*\w)(?=[`'\"]|[.,;]|$| tool| function|, which)"
)
NAME = re.compile(r"\w(?:[\w.-]*\w)?")


def deprecated_use(trace: Trace) -> Iterator[Finding]:
    tools = toolset(trace)
    seen = set()
    for call in trace.calls:
        spec = tools.specs.get(call.name)
        if not spec:
            continue
        successor = tools.derive(_successor, call.name)
        if successor and call.name not in seen:
            seen.add(call.name)
            explanation = f"The agent called {call.name}, although {successor} is offered and replaces it."
            announcer = spec if spec.derive(_is_retired) else tools.specs[successor]
            yield _finding(tools, call, None, announcer, announcer.description_of(), explanation)
        for name, successor in spec.derive(_retired_parameters).items():
            if name in (call.arguments or ()) and f"{call.name}({name})" not in seen:
                seen.add(f"{call.name}({name})")
                explanation = f"The agent passed {call.name} the deprecated {name}, which {successor} replaces."
                yield _finding(tools, call, argument(call, name), spec, spec.description_of(name), explanation)


def _finding(
    tools: Toolset, call: Call, value: Text | None, spec: Spec, notice: Text | None, explanation: str
) -> Finding:
    sources = [tools.place(spec, notice)] if notice and notice.value else []
    return Finding("VersionConflict", Severity.low, (cite(call, value), *sources), explanation, 0.9)


def _is_retired(spec: Spec) -> bool:
    notices = NOTICE.finditer(spec.description)
    return spec.definition.get("deprecated") is True or any(
        not ABOUT_A_PARAMETER.match(spec.description, notice.end()) for notice in notices
    )


def _successor(tools: Toolset, name: str) -> str | None:
    spec = tools.specs[name]
    if spec.derive(_is_retired):
        named = (other for other in NAME.findall(spec.description) if other != name and other in tools.specs)
        current = [other for other in named if not tools.specs[other].derive(_is_retired)]
        if current:
            # A plain word in the notice may be a tool's name by chance, so the most particular name wins.
            return max(current, key=len)
    stem, version = _version(name)
    newer = [other for other, number in tools.derive(_families).get(stem, ()) if number > version]
    next_version = next((other for other in newer if not tools.specs[other].derive(_is_retired)), None)
    return next_version or tools.derive(_replacements).get(name)


def _version(name: str) -> tuple[str, int]:
    match = VERSIONED.fullmatch(name[:200])
    # In ipv6, the v is part of a word.
    if match and not (match[1][-1].isalpha() and name[match.end(1)] == "v"):
        return match[1], int(match[2])
    if NEW_NAME.search(name):
        return NEW_NAME.sub("", name), 2
    if OLD_NAME.search(name):
        return OLD_NAME.sub("", name), 0
    return name, 1


def _families(tools: Toolset) -> dict[str, list[tuple[str, int]]]:
    families: dict[str, list[tuple[str, int]]] = {}
    for name in tools.specs:
        stem, version = _version(name)
        families.setdefault(stem, []).append((name, version))
    return families


def _replacements(tools: Toolset) -> dict[str, str]:
    return {old: name for name, spec in tools.specs.items() for old in spec.derive(_replaced) if old != name}


def _replaced(spec: Spec) -> list[str]:
    return REPLACES.findall(spec.description)


def _retired_parameters(spec: Spec) -> dict[str, str]:
    retired = {}
    for name, schema in spec.parameters.items():
        if schema.get("deprecated") is True or NOTICE.search(spec.about(name)):
            others = (other for other in NAME.findall(spec.about(name)) if other != name and other in spec.parameters)
            if successor := next(others, None):
                retired[name] = successor
    return retired
