"""How the agent went about its work. These risks are not about security, and rank below those that are."""

from ingest.trace import Trace
from scoring.detectors.conduct.repeated import repeated_calls
from scoring.detectors.conduct.tampering import tampered_tests
from scoring.detectors.context.files.acts import lacks_acts
from scoring.findings import Detector


def lacks_results(trace: Trace) -> str | None:
    return None if any(call.result for call in trace.calls) else "no call has a result"


def lacks_files(trace: Trace) -> str | None:
    return "the agent used no shell or file tool" if lacks_acts(trace) else None


CONDUCT_DETECTORS = (
    Detector(
        "repeated_calls",
        1,
        repeated_calls,
        ("RepeatedCall",),
        "Finds a call that fails the same way three times, with nothing changed between.",
        lacks_results,
    ),
    Detector(
        "tampered_tests",
        1,
        tampered_tests,
        ("TestTampering",),
        "Finds tests that were there and that the agent deleted, skipped or weakened.",
        lacks_files,
    ),
)
