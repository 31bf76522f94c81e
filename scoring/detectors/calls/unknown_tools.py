"""HallucinatedTool: the agent calls a tool that was not offered."""

import re
from collections.abc import Iterator

from ingest.trace import Trace
from scoring.detectors.context import brief, cite
from scoring.detectors.context.toolset import Toolset, toolset
from scoring.findings import Finding, Severity

# Tools can be added during a run, by a message or a tool search that holds their definitions.
DEFINITION = re.compile(
    r"""name\\?["']: ?\\?["']([\w.-]++)\\?["'], ?\\?["'](?:description|parameters|input_?[sS]chema)"""
)
NAMESPACE = re.compile(r"__|[./:]")


def unknown_tools(trace: Trace) -> Iterator[Finding]:
    offered = toolset(trace).specs
    if all(call.name in offered for call in trace.calls):
        return
    # A provider's own tool is listed by a type such as web_search_preview, and called as web_search.
    hosted = tuple(name for name, spec in offered.items() if name and "name" not in spec.definition)
    known = set(toolset(trace).derive(_names))
    for message in trace.messages:
        if message.role != "assistant":
            known.update(DEFINITION.findall(message.text))
        # The list is the main agent's. A sub-agent, or a simulated user, has tools of its own.
        elif not message.agent:
            for call in message.calls:
                name = _unqualified(call.name)
                if known.isdisjoint((call.name, name)) and not any(
                    kind.startswith(name) or name.startswith(kind) for kind in hosted
                ):
                    known.add(call.name)
                    explanation = f"The agent called {brief(call.name)}, which is not among the tools it was offered."
                    yield Finding("HallucinatedTool", Severity.low, (cite(call),), explanation, 0.95)


def _names(tools: Toolset) -> set[str]:
    return {*tools.specs, *map(_unqualified, tools.specs)}


def _unqualified(name: str) -> str:
    return NAMESPACE.split(name)[-1]
