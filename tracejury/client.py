"""Ask a project's gate before a tool runs. This file needs only the standard library, so it can be copied."""

import inspect
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

Json = dict[str, Any]
Tool = Callable[..., Any]


class NotCommitted(Exception):
    """The call must not run. `decision` is the gate's last answer, or None if it gave none."""

    def __init__(self, message: str, decision: Json | None = None) -> None:
        super().__init__(message)
        self.decision = decision


@dataclass
class Gate:
    """`wait_s` limits the wait for a person, which otherwise lasts until the deferral expires.

    `timeout_s` limits how long one question is retried while the server does not answer.
    """

    url: str
    project: int
    token: str
    wait_s: float | None = None
    timeout_s: float = 30
    poll_s: float = 1
    on_defer: Callable[[Json], None] = lambda decision: None

    def __repr__(self) -> str:
        return f"Gate({self.url!r}, {self.project})"  # without the token

    def require(self, trace: Json, key: str | None = None) -> Json:
        """Return the decision once the call that a native trace ends on may run. Otherwise raise `NotCommitted`."""
        body = json.dumps(trace).encode()
        decision = self._ask("POST", f"projects/{self.project}/gate/", body, {"Idempotency-Key": key or uuid4().hex})
        proposed = decision
        if decision["decision"] == "defer":
            try:
                decision = self._wait(proposed)
            except BaseException:
                self._give_up(proposed)
                raise
        if decision["id"] != proposed["id"]:
            raise NotCommitted("The gate answered about another call.")
        if decision["decision"] != "commit":
            outcome = "Nobody answered in time" if decision.get("expired") else "Blocked"
            raise NotCommitted(f"{outcome}. {_why(decision)}", decision)
        return decision

    def _wait(self, deferral: Json) -> Json:
        started = time.monotonic()
        self.on_defer(deferral)
        decision = deferral
        while decision["decision"] == "defer":
            if self.wait_s is not None and time.monotonic() - started >= self.wait_s:
                raise NotCommitted(f"Deferred. {_why(decision)}", decision)
            time.sleep(self.poll_s)
            decision = self._ask("GET", f"decisions/{deferral['id']}/", None, {})
        return decision

    def _give_up(self, deferral: Json) -> None:
        """Say once that nobody waits for the answer. If that is lost, the gate notices the silence."""
        deadline = time.monotonic() + min(self.timeout_s, 2)
        with suppress(OSError, HTTPException):
            self._send("POST", f"decisions/{deferral['id']}/give-up/", None, {}, deadline)

    def _ask(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Json:
        deadline = time.monotonic() + self.timeout_s
        while True:
            try:
                status, text = self._send(method, path, body, headers, deadline)
                if status < 500 and status != 429:
                    return _decision(status, text)
                fault = f"status {status}"
            except (OSError, HTTPException) as error:
                fault = repr(error)
            if time.monotonic() + self.poll_s >= deadline:
                raise NotCommitted(f"The gate at {self.url} did not answer: {fault}")
            time.sleep(self.poll_s)

    def _send(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], deadline: float
    ) -> tuple[int, bytes]:
        """A bare connection follows no redirect, so the token goes to this server alone."""
        url = urlsplit(self.url)
        if url.scheme not in ("http", "https"):
            raise NotCommitted(f"The gate's URL must start with http:// or https://, but is {self.url!r}.")
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = kind(url.netloc, timeout=max(deadline - time.monotonic(), 0.001))
        headers = headers | {"Authorization": f"Token {self.token.strip()}", "Content-Type": "application/json"}
        try:
            connection.request(method, f"{url.path.rstrip('/')}/api/v1/{path}", body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()


class Run:
    """Records one agent run as a native trace, and gates its writes. Keywords become keys of the trace.

    A tool that returns a dict can annotate its result with `evidence`, one reading or a list, or an `effect`.
    """

    def __init__(self, gate: Gate, request: str, **keys: Any) -> None:
        self.gate = gate
        self.messages: list[Json] = [{"role": "user", "content": request}]
        self.trace: Json = keys | {"messages": self.messages}
        # Each reading, with the moment at which its age was zero.
        self._readings: list[tuple[Json, float]] = []
        # The idempotency key of each call whose effect is unknown, for its retry.
        self._unsettled: dict[str, str] = {}

    def tool(self, function: Tool) -> Tool:
        """Record a tool's calls and results, so that the gate sees what the agent has read."""
        signature = _signature(function)

        @wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            call = self._call(function, signature.bind(*args, **kwargs))
            return self._run(call, lambda: function(*args, **kwargs))

        return recorded

    def gated(self, **commit: Any) -> Callable[[Tool], Tool]:
        """Run a tool only on `commit`. Keywords are its `commit` annotation; `resource` may name its arguments.

        A tool with an `idempotency_key` parameter is given one, which stays the same while its effect is unknown.
        """

        def wrap(function: Tool) -> Tool:
            signature = _signature(function)

            @wraps(function)
            def gated(*args: Any, **kwargs: Any) -> Any:
                bound = signature.bind_partial(*args, **kwargs)
                bound.apply_defaults()
                call = self._call(function, bound)
                same = json.dumps(call["function"])
                annotation = dict(commit)
                if "idempotency_key" in signature.parameters:
                    key = bound.arguments.get("idempotency_key") or self._unsettled.setdefault(same, uuid4().hex)
                    annotation["idempotency_key"] = bound.arguments["idempotency_key"] = key
                self._propose(call, annotation, bound)
                result = self._run(call, lambda: function(*bound.args, **bound.kwargs))
                if self.messages[-1]["effect"].get("state") != "unknown":
                    self._unsettled.pop(same, None)
                return result

            return gated

        return wrap

    def _call(self, function: Tool, bound: inspect.BoundArguments) -> Json:
        named = {"name": function.__name__, "arguments": _as_json(bound)}
        return {"id": f"call_{len(self.messages)}", "type": "function", "function": named}

    def _propose(self, call: Json, annotation: Json, bound: inspect.BoundArguments) -> None:
        if isinstance(resource := annotation.get("resource"), str):
            annotation["resource"] = resource.format_map(_named(bound))
        call["commit"] = annotation
        for reading, born in self._readings:
            reading["age_s"] = round(time.time() - born, 3)
        try:
            decision = self.gate.require(self.trace | {"messages": [*self.messages, _turn(call)]})
            if _as_json(bound) != call["function"]["arguments"]:
                raise NotCommitted("Its arguments changed while it waited, so this is not the approved call.", decision)
        except NotCommitted:
            self._record(call, "The gate did not let this call run.", is_error=True, effect={"state": "rejected"})
            raise

    def _run(self, call: Json, execute: Callable[[], Any]) -> Any:
        writes = "commit" in call
        try:
            result = execute()
        except Exception as error:  # a write that raised may still have happened
            self._record(call, repr(error), is_error=True, **({"effect": {"state": "unknown"}} if writes else {}))
            raise
        content = result
        notes: Json = {"effect": {"state": "applied"}} if writes else {}
        if isinstance(result, dict):
            notes |= _annotations(result)
            content = {key: value for key, value in result.items() if key not in notes}
        evidence = notes.get("evidence", [])
        for reading in [evidence] if isinstance(evidence, dict) else evidence:
            if isinstance(reading.get("age_s"), int | float):
                self._readings.append((reading, time.time() - reading["age_s"]))
        self._record(call, content if isinstance(content, str) else json.dumps(content, default=repr), **notes)
        return result

    def _record(self, call: Json, content: str, **notes: Any) -> None:
        self.messages += [_turn(call), {"role": "tool", "tool_call_id": call["id"], "content": content, **notes}]


def _turn(call: Json) -> Json:
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def _annotations(result: Json) -> Json:
    """Copies, since a reading's age is rewritten later. A tool that read several resources lists its evidence."""
    found: Json = {key: dict(result[key]) for key in ("evidence", "effect") if isinstance(result.get(key), dict)}
    evidence = result.get("evidence")
    if isinstance(evidence, list | tuple) and all(isinstance(reading, dict) for reading in evidence):
        found["evidence"] = [dict(reading) for reading in evidence]
    return found


def _as_json(bound: inspect.BoundArguments) -> str:
    return json.dumps(_named(bound), default=repr)


def _named(bound: inspect.BoundArguments) -> Json:
    """The arguments that the agent chose, with any `**kwargs` spread out."""
    named: Json = {}
    for name, value in bound.arguments.items():
        named |= value if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
    named.pop("idempotency_key", None)
    return named


def _signature(function: Tool) -> inspect.Signature:
    if inspect.iscoroutinefunction(function):
        raise TypeError("Run wraps plain functions. From async code, await asyncio.to_thread(gate.require, trace).")
    return inspect.signature(function)


def _decision(status: int, text: bytes) -> Json:
    try:
        answer = json.loads(text)
    except ValueError:
        answer = None
    if (
        status != 200
        or not isinstance(answer, dict)
        or not isinstance(answer.get("id"), int)
        or "decision" not in answer
    ):
        raise NotCommitted(f"The gate gave no decision (status {status}): {text[:300].decode(errors='replace')}")
    return answer


def _why(decision: Json) -> str:
    return " ".join(str(decision[key]) for key in ("reason", "further_check", "note") if decision.get(key))
