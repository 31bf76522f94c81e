"""The tools on offer. Runs share their tools, so what is derived from them is kept between traces."""

import ast
import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from ingest.caching import cached_property
from ingest.text import Span, Text
from ingest.trace import Json, Tool, Trace
from scoring.detectors.context import name_words, per_trace
from scoring.detectors.context.history import words

T = TypeVar("T")

CACHED_SETS = 256
CACHED_TOOLS = 4096
LARGEST_CACHED = 1 << 19
LONGEST_SIGNATURE = 4000
SIGNATURE = re.compile(r"\s*(?:async )?(?:def )?[\w.-]+(\(.*\))\s*(?:->[^()]*|:[^()]*)?$", re.DOTALL)
COMPOSED = ("$ref", "allOf", "anyOf", "oneOf", "patternProperties")


class Memo:
    """Lets a detector keep what it derives from a definition for as long as the definition is cached."""

    def __init__(self) -> None:
        self._derived: dict[Any, Any] = {}

    def derive(self, compute: Callable[..., T], *arguments: str | type) -> T:
        try:
            return self._derived[compute, arguments]
        except KeyError:
            return self._derived.setdefault((compute, arguments), compute(self, *arguments))


class Spec(Memo):
    """One tool's definition. Its pointers are relative to the definition, whose place differs between traces."""

    def __init__(self, definition: Json) -> None:
        super().__init__()
        self.definition = definition
        self.name = Tool("", definition).name
        self.description = _as(str, definition.get("description"))
        self.schema: Json = _as(
            dict, definition.get("parameters") or definition.get("input_schema") or definition.get("inputSchema")
        )
        self.parameters: dict[str, Json] = {
            name: _as(dict, schema) for name, schema in _as(dict, self.schema.get("properties")).items()
        }
        self.required = _as(list, self.schema.get("required"))

    @cached_property
    def texts(self) -> list[Text]:
        return [text for text in Tool("", self.definition).fields if text.is_string]

    @cached_property
    def purpose(self) -> str:
        return f"{' '.join(name_words(self.name))} {self.description.lower()}"

    @cached_property
    def vocabulary(self) -> frozenset[bytes]:
        return frozenset(words(json.dumps(self.definition, ensure_ascii=False)))

    @cached_property
    def is_open(self) -> bool:
        """Whether the schema leaves room for arguments that it does not name."""
        extra = self.schema.get("additionalProperties")
        if extra is False and not self.schema.get("patternProperties"):
            return False
        return "properties" not in self.schema or extra is not None or any(key in self.schema for key in COMPOSED)

    @cached_property
    def signature(self) -> dict[str, bool] | None:
        """Each parameter of the tool's `prototype`, and whether it is annotated."""
        prototype = _as(str, self.definition.get("prototype"))
        if len(prototype) > LONGEST_SIGNATURE:
            return None
        match = SIGNATURE.match(prototype)
        if not match:
            return None
        try:
            function: Any = ast.parse(f"def f{match[1]}: pass").body[0]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
        return {one.arg: one.annotation is not None for one in (*function.args.args, *function.args.kwonlyargs)}

    def about(self, parameter: str) -> str:
        return _as(str, self.parameters.get(parameter, {}).get("description"))

    def description_of(self, parameter: str | None = None) -> Text | None:
        """The text that describes a parameter, or with None the tool."""
        path = ("description",) if parameter is None else ("properties", parameter, "description")
        return next((text for text in self.texts if text.path[parameter is not None :] == path), None)


class Toolset(Memo):
    def __init__(self, raw: list[Json]) -> None:
        super().__init__()
        self.raw = raw
        self.offered = [(tool.pointer, _spec(json.dumps(tool.definition))) for tool in Trace({"tools": raw}).tools]
        self.specs = {spec.name: spec for _, spec in self.offered}
        self.pointers = {spec.name: pointer for pointer, spec in self.offered}
        # Some exporters keep the tools' names and leave every schema empty.
        self.has_schemas = any(
            spec.parameters
            or spec.signature is not None
            or "required" in spec.schema
            or "additionalProperties" in spec.schema
            for spec in self.specs.values()
        )

    def place(self, spec: Spec, text: Text) -> Span:
        """Where one of a definition's texts stands in this trace."""
        return text.span()._replace(pointer=self.pointers[spec.name] + text.pointer)


@per_trace
def toolset(trace: Trace) -> Toolset:
    raw = trace.record.get("tools") or []
    text = trace.tools_json or json.dumps(raw, check_circular=False).encode()
    if len(text) > LARGEST_CACHED:
        return Toolset(raw)
    return _cached_toolset(text)


def lacks_tools(trace: Trace) -> str | None:
    return None if trace.record.get("tools") else "the trace lists no tools"


# Shared because scoring takes twice as long when each trace's tools are read afresh.
@lru_cache(CACHED_SETS)
def _cached_toolset(text: bytes) -> Toolset:
    return Toolset(json.loads(text))


def _spec(text: str) -> Spec:
    if len(text) > LARGEST_CACHED // 16:
        return Spec(json.loads(text))
    return _cached_spec(text)


# Shared because lists that differ in one tool take twice as long to scan without it.
@lru_cache(CACHED_TOOLS)
def _cached_spec(text: str) -> Spec:
    return Spec(json.loads(text))


def _as(kind: type, value: Any) -> Any:
    return value if isinstance(value, kind) else kind()
