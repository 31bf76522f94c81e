"""The JSON-RPC messages of an MCP session, as calls, results and what else a server gives the model."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.sessions import put_in
from ingest.readers.format import Skipped
from ingest.text import spelled
from ingest.trace import Json

CALL = "tools/call"
SAMPLING = "sampling/createMessage"
ASKING = (SAMPLING, "elicitation/create")
TASK_POLLS = ("tasks/get", "tasks/result")
# What a server gives the model besides tool results. It is shown as the result of no call.
READS = {
    "resources/read": "contents",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/get": "messages",
    "prompts/list": "prompts",
}
OPENINGS = ("initialize", "server/discover", "tools/list")
BOOKKEEPING = (
    *("notifications/", "ping", "logging/", "completion/", "roots/", "tasks/", "subscriptions/"),
    *("resources/subscribe", "resources/unsubscribe"),
)
SERVER_INFO = "io.modelcontextprotocol/serverInfo"
MOST_WAITING = 100


@dataclass
class _Request:
    method: str
    call_id: Any = None  # of the call that its response answers
    call: str = ""  # that call's name and arguments


class Session:
    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped
        self.history: list[Json] = []
        self.tools: list[Json] = []
        self.instructions: dict[str, None] = {}
        self.server: Json = {}
        # Both sides number their requests from the start, so an id can be waiting twice.
        self._waiting: defaultdict[str, deque[_Request]] = defaultdict(lambda: deque(maxlen=MOST_WAITING))
        self._need_input: dict[str, _Request] = {}
        self._tasks: dict[Any, _Request] = {}

    def read(self, message: Json, time: str | None) -> None:
        known = len(self.history)
        if message.get("method"):
            self._read_request(message)
        else:
            self._read_response(message)
        for added in self.history[known:]:
            added |= build.filled(timestamp=time)

    def _read_request(self, message: Json) -> None:
        method, params = message["method"], message.get("params") or {}
        request = _Request(method)
        if method == CALL:
            request = self._call(params, message.get("id"))
        elif method in ASKING:
            self.history.append(put_in(params))
        elif method in TASK_POLLS:
            request.call_id = params.get("taskId")
        elif method.startswith(BOOKKEEPING):
            self.skipped[f"“{method}” messages"] += 1
        elif method not in (*OPENINGS, *READS):
            self.history.append(build.unread(method, params))
        if "id" in message:
            self._waiting[spelled(message["id"])].append(request)

    def _call(self, params: Json, id: Any) -> _Request:
        """A call that the server needed more input for is sent again, and is still one call."""
        call = json.dumps([params.get("name"), params.get("arguments") or {}], sort_keys=True)
        is_retry = call in self._need_input and params.keys() & {"inputResponses", "requestState"}
        if not is_retry:
            asked = build.call(params.get("name"), params.get("arguments"), id)
            self.history.append(build.message("assistant", None, tool_calls=[asked]))
        if params.get("inputResponses"):
            self.history.append(put_in(params["inputResponses"]))
        return self._need_input.pop(call) if is_retry else _Request(CALL, id, call)

    def _read_response(self, message: Json) -> None:
        result = message.get("result") or {}
        if not isinstance(result, dict):
            result = {"toolResult": result}
        error = message.get("error")
        request = self._answered(message.get("id"), result)
        if result.get("resultType") == "input_required":
            self._need_input[request.call] = request
            self.history.append(put_in(build.without(result, "requestState", "_meta")))
        elif request.method == CALL:
            self._answer(request, result, error)
        elif request.method in TASK_POLLS:
            self._follow_task(request, result, error)
        elif request.method in READS:
            self._add_reading(f"{request.method} {message.get('id')}", result.get(READS[request.method]), error)
        elif request.method == SAMPLING and result:
            self.history += messages.parse(result | {"role": "assistant", "agent": "sampling"}, self.skipped)
        elif request.method in ASKING:
            self.history.append(put_in(result or error))
        elif "tools" in result:
            self.tools += result["tools"] or []
        elif request.method in OPENINGS or result.keys() & {"serverInfo", "instructions"}:
            self._meet_server(result)
        elif not request.method:
            self._add_reading(f"response {message.get('id')}", result, error)
        elif result and not request.method.startswith(BOOKKEEPING):
            self.history.append(build.unread(request.method, result))

    def _answered(self, id: Any, result: Json) -> _Request:
        """Take the request that a response answers. Only a tool's result has content and no role or action."""
        waiting = self._waiting[spelled(id)]
        has_content = result.keys() & {"content", "structuredContent"} and not result.keys() & {"role", "action"}
        call = next((request for request in waiting if request.method == CALL), None)
        if call and has_content:
            waiting.remove(call)
            return call
        return waiting.pop() if waiting else _Request("")

    def _answer(self, call: _Request, result: Json, error: Any) -> None:
        task_id = first(result, "task.taskId", "taskId")
        if task_id and not result.get("content"):
            self._tasks[task_id] = call
            return
        outcome = {"content": _output(result), "id": call.call_id, "error": error, "isError": result.get("isError")}
        self.history.append(parts.result(outcome, self.skipped))

    def _follow_task(self, poll: _Request, result: Json, error: Any) -> None:
        """A call that runs as a task is answered by the response to a later request."""
        if poll.method == "tasks/get":
            if result.get("status") in ("failed", "cancelled"):
                error = first(result, "error", "statusMessage", "status")
            result = result.get("result") or {}
        if result or error:
            self._answer(self._tasks.pop(poll.call_id, poll), result, error)

    def _add_reading(self, id: str, content: Any, error: Any) -> None:
        if content or error:
            self.history.append(build.result(content or error, id, is_error=error))
        else:
            self.skipped["empty responses"] += 1

    def _meet_server(self, result: Json) -> None:
        info = result.get("serverInfo") or (result.get("_meta") or {}).get(SERVER_INFO)
        self.server |= build.filled(serverInfo=info, protocolVersion=result.get("protocolVersion"))
        if result.get("instructions"):
            self.instructions[spelled(result["instructions"])] = None


def _output(result: Json) -> Any:
    """Clients differ in whether the model gets `content` or `structuredContent`, so both are kept."""
    content, structured = result.get("content"), result.get("structuredContent")
    if not content or structured is None:
        return content or first(result, "structuredContent", "toolResult")
    texts = [first(block, "text") for block in build.listed(content)]
    # A server's library wraps a plain value as `result`.
    if any(structured in (build.decoded(text), {"result": text}) for text in texts):
        return content
    return [*build.listed(content), {"type": "text", "text": spelled(structured)}]
