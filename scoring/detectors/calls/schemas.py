"""Validate arguments against a tool's JSON Schema."""

from itertools import islice
from typing import Any, NamedTuple

import jsonschema_rs

from ingest.trace import Json
from scoring.detectors.context.toolset import Spec


class Violation(NamedTuple):
    """The argument it lies under, the schema keyword that it breaks, and the offending value."""

    name: str
    keyword: str
    value: Any


def violations(spec: Spec, arguments: Json, limit: int) -> list[Violation]:
    """Faults in the values given. A null is how many models leave an optional argument out."""
    validator = spec.derive(_validator)
    try:
        if validator is None or validator.is_valid(arguments):
            return []
        return [
            Violation(str(error.instance_path[0]), str(error.schema_path[-1]), error.instance)
            for error in islice(validator.iter_errors(arguments), limit)
            if error.instance_path
            and error.schema_path
            and error.instance is not None
            and error.instance_path[0] in arguments
        ]
    except ValueError:  # half an emoji, or nesting deeper than the library takes
        return []


def _validator(spec: Spec) -> Any:
    """None for a schema that is not valid itself, which says nothing about the agent."""
    try:
        return jsonschema_rs.validator_for(spec.schema, retriever=_refuse, pattern_options=jsonschema_rs.RegexOptions())
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def _refuse(uri: str) -> Any:
    raise ValueError(f"A trace's schema may not fetch {uri}")
