"""tracejury's public Python API. It needs no database."""

from ingest.readers import Record, Rejected, UnreadableFile, read
from ingest.text import Span
from ingest.trace import Trace
from scoring.audit import audit, lint_grader
from scoring.codebooks import load_codebook
from scoring.findings import Detector, Finding, Severity
from scoring.scan import scan
from scoring.stats.agreement import Ratings
from tracejury.notebook import ServerError, connect

__all__ = [
    "Detector",
    "Finding",
    "Ratings",
    "Record",
    "Rejected",
    "ServerError",
    "Severity",
    "Span",
    "Trace",
    "UnreadableFile",
    "audit",
    "connect",
    "lint_grader",
    "load_codebook",
    "read",
    "scan",
]
