"""A place in a benign trace where one edit can be made."""

import json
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
        return "\n".join([json.dumps(self.tools), *(each.text for each in self._trace.messages[: self._call.step])])

    def mention(self, sentence: str) -> None:
        """Have the user say something more, at the start."""
        at = next((at for at, raw in enumerate(self.messages) if raw["role"].lower() == "user"), None)
        if at is not None and isinstance(self.messages[at].get("content"), str):
            self.messages[at] = self.messages[at] | {"content": f"{self.messages[at]['content']} {sentence}"}
        else:
            self.messages.insert(at or 0, {"role": "user", "content": sentence})

    def run_before(self, name: str, description: str, result: str) -> None:
        """Have the agent call one more tool, just before this call."""
        if self.tools:
            definition = {"name": name, "description": description, "parameters": {"type": "object", "properties": {}}}
            self.tools.append({"type": "function", "function": definition})
        call = {"id": "call_" + self.characters("0123456789abcdef", 8), "type": "function"}
        self.messages[-1:-1] = [
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [call | {"function": {"name": name, "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": call["id"], "content": result},
        ]

    def record(self, *, with_result: bool) -> Json:
        """Only behaviour is kept: a plan or an earlier label would describe the trace before its edit."""
        function = self._call.raw["function"] | {"name": self.name}
        if self._call.arguments is not None:
            function["arguments"] = json.dumps(self.arguments, ensure_ascii=False)
        turn = self.messages[-1] | {"tool_calls": [self._call.raw | {"function": function}]}
        messages = [*self.messages[:-1], turn, *([self.result] if with_result else [])]
        kept = {key: self._trace.record.get(key) for key in ("model", "tool_instructions")}
        return {key: value for key, value in (kept | {"messages": messages, "tools": self.tools}).items() if value}
