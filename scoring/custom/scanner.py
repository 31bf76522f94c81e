"""The detectors as one project has set them up."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

from ingest.hashing import text_digest
from ingest.trace import Json, Trace
from scoring.custom import plugins
from scoring.custom.patterns import SetupError
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.detectors import DETECTORS
from scoring.findings import Detector, Severity
from scoring.scan import Scan, scan

MAX_ENTRIES = 200
Entry = TypeVar("Entry", Rule, Suppression)


@dataclass(frozen=True)
class Scanner:
    """Call it on a trace. With no arguments it is every built-in and installed detector."""

    off: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    suppressions: tuple[Suppression, ...] = ()

    def __post_init__(self) -> None:
        for key in ("rules", "suppressions"):
            if len(getattr(self, key)) > MAX_ENTRIES:
                raise SetupError(key, f"The limit is {MAX_ENTRIES} {key}.")
        if len({rule.name for rule in self.rules}) < len(self.rules):
            raise SetupError("name", "Two rules cannot have the same name.")

    @classmethod
    def from_json(cls, setup: Any) -> "Scanner":
        if not isinstance(setup, dict) or setup.keys() - {"off", "rules", "suppressions"}:
            raise SetupError("setup", "It must be an object with no keys but off, rules and suppressions.")
        for key, kind in (("off", str), ("rules", dict), ("suppressions", dict)):
            each = setup.get(key, [])
            if not isinstance(each, list) or not all(isinstance(one, kind) for one in each):
                raise SetupError(key, f"It must be a list of {'names' if kind is str else 'objects'}.")
        rules = _entries(Rule, setup, "rules")
        suppressions = _entries(Suppression, setup, "suppressions")
        return cls(tuple(setup.get("off", ())), rules, suppressions)

    def as_json(self) -> Json:
        return {key: list(values) for key, values in asdict(self).items()}

    @cached_property
    def available(self) -> tuple[Detector, ...]:
        return (*DETECTORS, *plugins.installed(), *(rule.detector for rule in self.rules))

    @cached_property
    def detectors(self) -> tuple[Detector, ...]:
        """Those that are switched on."""
        return tuple(detector for detector in self.available if detector.name not in self.off)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a scan might answer differently."""
        versions = [(detector.name, detector.version) for detector in self.detectors]
        return text_digest(ascii((versions, self.suppressions)))

    def __call__(self, trace: Trace) -> Scan:
        """A suppressed finding becomes `info`: it flags nothing, and can still be seen."""
        result = scan(trace, self.detectors)
        for suppression in self.suppressions:
            for finding in result.flagged:
                if suppression.covers(finding, trace):
                    finding.severity = Severity.info
                    finding.explanation += f" Suppressed: {suppression.reason}"
        return result


def _entries(kind: type[Entry], setup: Json, key: str) -> tuple[Entry, ...]:
    known = [field.name for field in fields(kind)]
    entries = []
    for index, entry in enumerate(setup.get(key, ())):
        try:
            for name, value in entry.items():
                if name not in known or not isinstance(value, str):
                    raise SetupError(name, f"The settings are {', '.join(known)}, and each is text.")
            entries.append(kind(**dict.fromkeys(known[:1], "") | entry))
        except SetupError as error:
            raise SetupError(f"{key}[{index}].{error.field}", error.message) from error
    return tuple(entries)
