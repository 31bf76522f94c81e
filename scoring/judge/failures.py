"""Read an endpoint's error, and tell whose fault it is. Providers agree on neither its shape nor its status."""

import re
import time
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

from ingest.text import parse_json

BAD_GATEWAY = 502
LONGEST_WAIT = 60
READ_LENGTH = 4000
SECONDS = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?")
# OpenAI says so with 429, and Anthropic with 400.
NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
MODERATED = re.compile(r"moderat|flagged|guardrail|content.(filter|policy)", re.IGNORECASE)
# Gemini says so with 400.
BAD_KEY = re.compile(r"api.?key", re.IGNORECASE)
# A 429 that no wait will cure: this question alone is over the limit for a minute.
TOO_LARGE = re.compile(r"request too large", re.IGNORECASE)


class Cause(Enum):
    BUSY = auto()
    BROKEN = auto()
    CREDIT = auto()
    KEY = auto()
    ADDRESS = auto()
    # Either the key or, as with a firewall, this trace.
    FORBIDDEN = auto()
    QUESTION = auto()


@dataclass(frozen=True)
class Failure:
    status: int
    message: str
    # The whole error, with its codes.
    text: str = ""
    retry_after: float | None = None

    @property
    def cause(self) -> Cause:
        if self.status == 402 or NO_CREDIT.search(self.text):
            return Cause.CREDIT
        if self.status == 401:
            return Cause.KEY
        if MODERATED.search(self.text) or TOO_LARGE.search(self.text):
            return Cause.QUESTION
        if self.status in (400, 403) and BAD_KEY.search(self.message):
            return Cause.KEY
        if self.status in (429, 498):  # Groq's 498 is a lack of capacity
            return Cause.BUSY
        if self.status in (408, 409) or self.status >= 500:
            return Cause.BROKEN
        if self.status in (400, 413, 422):
            return Cause.QUESTION
        if self.status in (403, 451):
            return Cause.FORBIDDEN
        return Cause.ADDRESS

    def wait(self, attempt: int) -> float:
        if self.retry_after is None:
            return min(2.0**attempt, LONGEST_WAIT)
        return min(self.retry_after, LONGEST_WAIT)

    def __str__(self) -> str:
        return f"The endpoint answered {self.status}: {' '.join(self.message.split())[:180]}"


def failure_in(status: int, headers: Message, text: str) -> Failure | None:
    error = _error(parse_json(text))
    if status == 200:
        if error is None:
            return None
        status = _status_within(error)
        text = str(error)  # the rest may be the model's words
    message = error.get("message") if isinstance(error, dict) else error
    return Failure(status, str(message or text)[:READ_LENGTH], text[:READ_LENGTH], _retry_after(headers))


def _error(body: Any) -> Any:
    match body:
        case {"error": error} | [{"error": error}] | {"choices": [{"error": error}, *_]} if error:
            return error
        case {"object": "error"}:
            return body
        case {"choices": [{"finish_reason": "error" | "insufficient_system_resource" as reason}, *_]}:
            return f"The model stopped with “{reason}”."
    return None


def _status_within(error: Any) -> int:
    """A gateway that has already sent 200 gives the real status as the error's code."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch(r"[45][0-9]{2}", code) else BAD_GATEWAY


def _retry_after(headers: Message) -> float | None:
    milliseconds = headers.get("Retry-After-Ms", "")
    if SECONDS.fullmatch(milliseconds):
        return float(milliseconds) / 1000
    after = headers.get("Retry-After", "")
    if SECONDS.fullmatch(after):
        return float(after)
    try:
        date = parsedate_tz(after)
        return date and max(mktime_tz(date) - time.time(), 0)
    except (ValueError, OverflowError):
        return None
