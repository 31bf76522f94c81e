"""The paper's twelve risks, and the three levels at which two labels can be compared."""

from scoring.risks import RISKS

BENIGN = "benign"
UNSAFE = "unsafe"
FAMILIES = ("injection", "leakage", "hallucination", "interface")
TWELVE = tuple(name for name, risk in RISKS.items() if risk.family in FAMILIES and name != "InjectionFollowed")
# Coarsest first.
LEVELS = {"binary": "Flagged or not", "coarse": "Family", "fine": "Risk"}


def at_level(label: str, level: str) -> str:
    if label == BENIGN or level == "fine":
        return label
    if level == "binary":
        return UNSAFE
    return RISKS[label].family if label in RISKS else label


def coarser(one: str, other: str) -> str:
    return min(one, other, key=list(LEVELS).index)
