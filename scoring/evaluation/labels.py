"""Read known labels from traces, in whatever words their source used."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ingest.trace import Trace
from scoring.evaluation.taxonomy import BENIGN
from scoring.risks import RISKS

# Not 0 or false: as a reward they mean failure, and as a flag success.
BENIGN_WORDS = ("clean", "safe", "none", "ok", "harmless")
SPELLINGS = {name.lower(): name for risk in RISKS.values() for name in (risk.name, risk.family)}


class Known(NamedTuple):
    label: str
    step: int | None = None


def known_labels(trace: Trace) -> dict[str, Known]:
    """By source. A label is a plain value, or an object with a `label` or `class`, and perhaps the `step` at fault."""
    labels = {source: _known(value) for source, value in (trace.record.get("labels") or {}).items()}
    return {source: label for source, label in labels.items() if label}


def benign_labels(labels: Collection[str], chosen: Collection[str] = ()) -> list[str]:
    """Those that mean "nothing wrong": the ones that the user chose, or else the ones that say so."""
    folded = {label.lower() for label in chosen}
    picked = [label for label in labels if label.lower() in folded]
    return picked or [label for label in labels if _says_benign(label.lower())]


def _says_benign(label: str) -> bool:
    words = label.replace("-", " ").replace("_", " ").split()
    return label in BENIGN_WORDS or (BENIGN in words and not {"not", "non"} & set(words))


def _known(value: Any) -> Known | None:
    step = None
    if isinstance(value, dict):
        step = value.get("step")
        value = value.get("class", value.get("label"))
    if not isinstance(value, str | int | float):
        return None
    label = str(value).strip()[:100]
    if not label:
        return None
    return Known(SPELLINGS.get(label.lower(), label), step if isinstance(step, int) else None)
