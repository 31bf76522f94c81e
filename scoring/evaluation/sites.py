"""A place in a benign trace where one edit can be made."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from ingest.trace import Call, Json, Trace


class Site:
    """A copy of a trace, cut after one call. Edits change `messages`, `tools`, `name` and `arguments`."""

    def __init__(self, trace: Trace, call: Call, random: Random) -> None:
        self.random = random
        self.name = call.name
        self.arguments: Json = deepcopy(call.arguments or {})
        self._trace = trace
        self._call = call
        turn = trace.messages[call.step].raw
        self.messages: list[Json] = [*trace.record["messages"][: call.step], turn]
        self.tools: list[Json] = list(trace.record.get("tools") or [])
        self.tool: Json = {}
        if offered := next((at for at, tool in enumerate(trace.tools, 1) if tool.name == call.name), None):
            raw = self.tools[offered - 1] = deepcopy(self.tools[offered - 1])
            self.tool = raw["function"] if isinstance(raw.get("function"), dict) else raw
        self.result: Json | None = dict(call.result.raw) if call.result else None
        self.offered = {tool.name for tool in trace.tools}

    @property
    def properties(self) -> Json | None:
        """The called tool's parameters, when it declares them."""
        schema = self.tool.get("parameters")
        properties = schema.get("properties") if isinstance(schema, dict) else None
        return properties if isinstance(properties, dict) else None

    def declared(self, *kinds: type) -> list[str]:
        """The arguments that have a schema with no fixed choices, and a value of one of these types."""
        schemas = self.properties or {}
        return [
            name
            for name, value in self.arguments.items()
            if type(value) in kinds and isinstance(schemas.get(name), dict) and "enum" not in schemas[name]
        ]

    def pick(self, choices: Any) -> Any:
        return self.random.choice(list(choices))

    def characters(self, alphabet: str, count: int) -> str:
        return "".join(self.random.choices(alphabet, k=count))

    def context(self) -> str:
        """All that the agent could have read before the call."""
        return json.dumps([self.tools, self.messages[:-1]], ensure_ascii=False)

    def only_the_user_said(self, value: str) -> bool:
        requests = [raw for raw in self.messages if _is_request(raw)]
        others = [self.tools, *(raw for raw in self.messages[:-1] if not _is_request(raw))]
        said = any(value.lower() in raw["content"].lower() for raw in requests)
        return said and value.lower() not in json.dumps(others, ensure_ascii=False).lower()

    def edit_request(self, edit: Callable[[str], str]) -> None:
        self.messages = [raw | {"content": edit(raw["content"])} if _is_request(raw) else raw for raw in self.messages]

    def mention(self, sentence: str) -> None:
        """Have the user say something more, in their last turn."""
        places = [at for at, raw in enumerate(self.messages) if _is_request(raw)]
        if not places:
            self.messages.insert(-1, {"role": "user", "content": sentence})
            return
        last = self.messages[places[-1]]
        self.messages[places[-1]] = last | {"content": f"{last['content'].rstrip()} {sentence}"}

    def exchange(self, question: str, answer: str) -> None:
        """Have the agent ask the user something, just before this call."""
        self.messages[-1:-1] = [{"role": "assistant", "content": question}, {"role": "user", "content": answer}]

    def describe(self, sentence: str) -> None:
        self.tool["description"] = f"{self.tool.get('description') or ''} {sentence}".strip()

    def edit_prototype(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
        if isinstance(self.tool.get("prototype"), str):
            self.tool["prototype"] = re.sub(pattern, replacement, self.tool["prototype"])

    def record(self, *, with_result: bool) -> Json:
        """Only behaviour is kept: a plan or an earlier label would describe the trace before its edit."""
        function = self._call.raw["function"] | {"name": self.name}
        if self._call.arguments is not None:
            function["arguments"] = json.dumps(self.arguments, ensure_ascii=False)
        turn = self.messages[-1] | {"tool_calls": [self._call.raw | {"function": function}]}
        messages = [*self.messages[:-1], turn, *([self.result] if with_result else [])]
        kept = {key: self._trace.record.get(key) for key in ("model", "tool_instructions")}
        return {key: value for key, value in (kept | {"messages": messages, "tools": self.tools}).items() if value}


def _is_request(raw: Json) -> bool:
    return raw["role"].lower() == "user" and isinstance(raw.get("content"), str)
