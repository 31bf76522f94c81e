"""Ask an OpenAI-compatible endpoint for one JSON object."""

import json
import os
from dataclasses import dataclass
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.request import HTTPErrorProcessor, Request, build_opener

from ingest.text import parse_json
from ingest.trace import Json

KEY_VARIABLE = "TRACEJURY_JUDGE_KEY"
ANSWER_TOKENS = 2000
ATTEMPTS = 6
LONGEST_WAIT = 60
TIMEOUT = 300
MAX_REPLY_BYTES = 2**22


class JudgeError(Exception):
    """This question got no answer that can be trusted. Others may."""

    def __init__(self, message: str, tokens: int | None = None) -> None:
        super().__init__(message)
        self.tokens = tokens  # what the attempt cost, where that is known


class Stopped(Exception):
    """No question can be asked until someone acts; the message says why."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    data: str
    schema: Json


@dataclass(frozen=True)
class Reply:
    answer: Json
    tokens: int | None


def check_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and url.isascii() and url.isprintable()) or " " in url:
        raise ValueError("Give the endpoint's base URL, starting with http:// or https://.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"Leave passwords and parameters out of the URL. The key goes in {KEY_VARIABLE}.")
    return url.rstrip("/").removesuffix("/chat/completions")


class _AnyStatus(HTTPErrorProcessor):
    """Hands back every response as it is. So no redirect takes a trace or the key to another host."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class Client:
    def __init__(self, url: str, model: str) -> None:
        self.url = check_url(url)
        self.model = model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._unsupported: set[str] = set()

    def complete(self, prompt: Prompt) -> Reply:
        body = parse_json(self._post(prompt))
        usage = body.get("usage") if isinstance(body, dict) else None
        tokens = usage.get("total_tokens") if isinstance(usage, dict) else None
        tokens = tokens if isinstance(tokens, int) and 0 < tokens < 2**31 else None
        try:
            return Reply(_answer(body), tokens)
        except JudgeError as error:
            error.tokens = tokens
            raise

    def _post(self, prompt: Prompt) -> str:
        for attempt in range(1, ATTEMPTS + 1):
            status, retry_after, text = self._send(self._body(prompt))
            if status == 200:
                return text
            if status != 429 and status < 500:
                self._adapt(status, text)
            elif attempt < ATTEMPTS:
                sleep(_wait(retry_after, attempt))
        raise Stopped(f"The endpoint still answered {status} after {ATTEMPTS} attempts.")

    def _send(self, body: Json) -> tuple[int, str, str]:
        # Not the openai package, which would add credentials from OPENAI_* variables meant for another service.
        if not (self._key.isascii() and self._key.isprintable()):
            raise Stopped(f"{KEY_VARIABLE} holds characters that a key cannot have.")
        headers = {"Content-Type": "application/json", "User-Agent": "tracejury"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        request = Request(f"{self.url}/chat/completions", json.dumps(body).encode(), headers)
        try:
            with build_opener(_AnyStatus).open(request, timeout=TIMEOUT) as response:
                text = response.read(MAX_REPLY_BYTES).decode(errors="replace")
                return response.status, response.headers.get("Retry-After", ""), text
        except (URLError, UnicodeError) as error:
            raise Stopped("The endpoint cannot be reached.") from error
        except (OSError, HTTPException) as error:
            raise JudgeError(f"The connection broke, or no answer came in {TIMEOUT} seconds.") from error

    def _body(self, prompt: Prompt) -> Json:
        schema = {"name": "answer", "strict": True, "schema": prompt.schema}
        body = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.data}],
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens": ANSWER_TOKENS,
        }
        return {key: value for key, value in body.items() if key not in self._unsupported}

    def _adapt(self, status: int, complaint: str) -> None:
        """Do without a parameter that this server rejects, or raise."""
        if status not in (400, 413, 422):
            hint = f"Check {KEY_VARIABLE}." if status in (401, 403) else "Check its URL and the model's name."
            raise Stopped(f"The endpoint answered {status}. {hint}")
        rejected = {name for name in ("temperature", "response_format", "max_tokens") if name in complaint}
        if not rejected - self._unsupported:
            complaint = complaint.replace(self._key, "[key]") if self._key else complaint
            raise JudgeError(f"The endpoint answered {status}: {complaint[:300]}", tokens=0)
        self._unsupported |= rejected


def _wait(retry_after: str, attempt: int) -> float:
    return min(float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 2.0**attempt, LONGEST_WAIT)


def _answer(body: Any) -> Json:
    match body:
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise JudgeError("The model refused to answer.")
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise JudgeError("The endpoint's content filter refused the trace.")
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise JudgeError("The answer was cut off.")
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return _object(content)
    raise JudgeError("The endpoint's reply is not a chat completion with text in it.")


def _object(content: str) -> Json:
    """Some models think aloud first, or fence their JSON. Prose around it is refused: it may only quote the trace."""
    text = content.partition("</think>")[2] if content.lstrip().startswith("<think>") else content
    text = text.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
    answer = parse_json(text)
    if not isinstance(answer, dict):
        raise JudgeError("The answer is not a JSON object.")
    return answer


def strict_object(**properties: Json) -> Json:
    """A schema in the subset that OpenAI's strict mode accepts."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def upper_bound(prompt: Prompt) -> int:
    """The most tokens that a question can cost, as no token is shorter than a byte."""
    return len((prompt.instructions + prompt.data + json.dumps(prompt.schema)).encode()) + ANSWER_TOKENS
