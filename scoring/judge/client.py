"""Ask an OpenAI-compatible endpoint for one JSON object."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.request import HTTPErrorProcessor, Request, build_opener

from ingest.text import parse_json
from ingest.trace import Json
from scoring.judge.errors import JudgeError, Stopped
from scoring.judge.failures import BAD_GATEWAY, Cause, Failure, failure_in
from scoring.judge.replies import Reply, read_reply, tokens_used

KEY_VARIABLE = "TRACEJURY_JUDGE_KEY"
ANSWER_TOKENS = 2000
ATTEMPTS = 6
TIMEOUT = 300
MAX_REPLY_BYTES = 2**22
AZURE_QUERY = re.compile(r"api-version=[\w.-]+")
# Each optional parameter, and what a server that rejects it may call it.
OPTIONAL = {"temperature": "temperature", "response_format": "response_format|json_schema", "max_tokens": "max_tokens"}
ADVICE = {
    Cause.CREDIT: "The account is out of credit.",
    Cause.KEY: f"Check {KEY_VARIABLE}.",
    Cause.FORBIDDEN: f"Check {KEY_VARIABLE}, and that it may use this model.",
    Cause.ADDRESS: "Check its URL and the model's name.",
    Cause.BUSY: f"Tried {ATTEMPTS} times. Resume later, or ask fewer questions at once.",
    Cause.BROKEN: f"Tried {ATTEMPTS} times. Resume later.",
}


@dataclass(frozen=True)
class Prompt:
    instructions: str
    data: str
    schema: Json


def check_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and url.isascii() and url.isprintable()) or " " in url:
        raise ValueError("Give the endpoint's base URL, starting with http:// or https://.")
    if "@" in parts.netloc or parts.fragment or (parts.query and not AZURE_QUERY.fullmatch(parts.query)):
        raise ValueError(
            f"Leave passwords and parameters but api-version out of the URL. The key goes in {KEY_VARIABLE}."
        )
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions")).geturl()


class _AnyStatus(HTTPErrorProcessor):
    """Hands back every response as it is. So no redirect takes a trace or the key to another host."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class Client:
    """Threads may share one."""

    def __init__(self, url: str, model: str) -> None:
        self.url = check_url(url)
        self.model = model
        # Raised once the model has needed more room to think.
        self.answer_tokens = ANSWER_TOKENS
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._unsupported: frozenset[str] = frozenset()

    def complete(
        self, prompt: Prompt, answer_tokens: int = ANSWER_TOKENS, retrying: Callable[[str], object] | None = None
    ) -> Reply:
        """`retrying` is told why, before each wait."""
        attempt = 1
        while True:
            body = self._body(prompt, answer_tokens)
            reply, failure = self._send(body)
            if not failure:
                return read_reply(reply, prompt.instructions + prompt.data)
            if self._adapt(body, failure):
                continue
            if failure.cause not in (Cause.BUSY, Cause.BROKEN) or attempt == ATTEMPTS:
                raise self._blame(failure)
            if retrying:
                retrying(str(failure))
            sleep(failure.wait(attempt))
            attempt += 1

    def _blame(self, failure: Failure) -> JudgeError | Stopped:
        """One trace that the endpoint will not take must not hold up the others."""
        if failure.cause is Cause.QUESTION:
            return JudgeError(str(failure), tokens=0)
        # A 400 may repeat the trace, whose words can sound like a fault of the account.
        if failure.cause in (Cause.FORBIDDEN, Cause.BROKEN) or failure.status in (400, 422):
            harmless = Prompt("Answer in JSON.", "Give an empty object.", strict_object())
            reply, again = self._send(self._body(harmless, answer_tokens=16))
            if not again or again.cause is Cause.QUESTION:
                return JudgeError(str(failure), tokens=tokens_used(reply) or 0)
            failure = again
        return Stopped(f"{str(failure).rstrip('.')}. {ADVICE[failure.cause]}")

    def _send(self, body: Json) -> tuple[Any, Failure | None]:
        # Not the openai package, which would add credentials from OPENAI_* variables meant for another service.
        parts = urlsplit(self.url)
        url = parts._replace(path=f"{parts.path}/chat/completions").geturl()
        request = Request(url, json.dumps(body).encode(), self._headers())
        try:
            with build_opener(_AnyStatus).open(request, timeout=TIMEOUT) as response:
                text = response.read(MAX_REPLY_BYTES).decode(errors="replace")
        except (URLError, UnicodeError) as error:
            raise Stopped("The endpoint cannot be reached.") from error
        except (ConnectionError, HTTPException):
            return None, Failure(BAD_GATEWAY, "The connection broke.")
        except OSError as error:
            raise JudgeError(f"No answer came in {TIMEOUT} seconds.") from error
        without_key = text.replace(self._key, "[key]") if self._key else text
        return parse_json(text), failure_in(response.status, response.headers, without_key)

    def _headers(self) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise Stopped(f"{KEY_VARIABLE} holds characters that a key cannot have.")
        headers = {"Content-Type": "application/json", "User-Agent": "tracejury"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        if self._key and AZURE_QUERY.search(self.url):
            headers["api-key"] = self._key
        return headers

    def _body(self, prompt: Prompt, answer_tokens: int) -> Json:
        unsupported = self._unsupported
        schema = {"name": "answer", "strict": True, "schema": prompt.schema}
        body = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.data}],
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens": answer_tokens,
        }
        return {key: value for key, value in body.items() if key not in unsupported}

    def _adapt(self, sent: Json, failure: Failure) -> bool:
        """Whether the server rejected a parameter, which is left out from now on."""
        if failure.status not in (400, 422):
            return False
        rejected = {name for name, words in OPTIONAL.items() if name in sent and re.search(words, failure.text)}
        self._unsupported |= rejected
        return bool(rejected)


def strict_object(**properties: Json) -> Json:
    """A schema in the subset that OpenAI's strict mode accepts."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def upper_bound(prompt: Prompt, answer_tokens: int = ANSWER_TOKENS) -> int:
    """The most tokens that a question can cost, as no token is shorter than a byte."""
    return len((prompt.instructions + prompt.data + json.dumps(prompt.schema)).encode()) + answer_tokens
