"""How much input is accepted. Each limit is set by the environment variable of its name, prefixed TRACEJURY_."""

import os

MB = 1024 * 1024


def _limit(name: str, default: int) -> int:
    return int(os.environ.get(f"TRACEJURY_{name}", default))


MAX_UPLOAD_MB = _limit("MAX_UPLOAD_MB", 4096)
MAX_TRACE_MB = _limit("MAX_TRACE_MB", 64)
MAX_NESTING = _limit("MAX_NESTING", 256)
MAX_DOCUMENT_MB = _limit("MAX_DOCUMENT_MB", 512)
MAX_UNPACKED_MB = _limit("MAX_UNPACKED_MB", 32768)
MAX_ARCHIVE_MEMBERS = _limit("MAX_ARCHIVE_MEMBERS", 200_000)
MAX_PARQUET_MEMORY_MB = _limit("MAX_PARQUET_MEMORY_MB", 768)
MAX_OTLP_MB = _limit("MAX_OTLP_MB", 64)

UNITS = {
    "MAX_UPLOAD_MB": "MB per upload",
    "MAX_TRACE_MB": "MB per trace",
    "MAX_NESTING": "levels",
    "MAX_DOCUMENT_MB": "MB for a JSON object that holds many traces",
    "MAX_UNPACKED_MB": "MB",
    "MAX_ARCHIVE_MEMBERS": "members per archive",
    "MAX_PARQUET_MEMORY_MB": "MB of memory, beyond four times the file's size",
    "MAX_OTLP_MB": "MB per request",
}


def over(name: str) -> str:
    """The end of a refusal, which names the limit."""
    return f"over the limit of {globals()[name]} {UNITS[name]} (TRACEJURY_{name})"
