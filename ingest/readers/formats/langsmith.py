"""LangSmith runs, listed flat or nested under `child_runs`. A tree of runs is one trace."""

from collections.abc import Iterator

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import parts, tracing
from ingest.readers.conversation.activity import ModelCall, assemble
from ingest.readers.conversation.exchange import Exchange
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Log, Skipped
from ingest.trace import Json

TOOLS = ("extra.invocation_params.tools", "extra.invocation_params.functions")
MODEL = ("extra.metadata.ls_model_name", "extra.invocation_params.model", "extra.invocation_params.model_name")


def _page(entry: Json) -> list[Json]:
    return entry["runs"] if build.head(entry.get("runs")) else [entry]


def recognises(entry: Json) -> bool:
    run = _page(entry)[0]
    return "run_type" in run and not run.keys().isdisjoint({"inputs", "trace_id", "dotted_order"})


def split(entry: Json) -> Iterator[tuple[str, Json]]:
    for run in _page(entry) if recognises(entry) else []:
        yield from ((_trace_id(run), each) for each in _with_descendants(run))


def _trace_id(run: Json) -> str:
    """A `dotted_order` opens with the root's time and id."""
    root = str(run.get("dotted_order") or "").partition(".")[0].partition("Z")[2]
    return str(run.get("trace_id") or root or run.get("parent_run_id") or run.get("id"))


def _with_descendants(run: Json) -> Iterator[Json]:
    yield build.without(run, "child_runs")
    for child in run.get("child_runs") or []:
        yield from _with_descendants(child | {"parent_run_id": run.get("id")})


def convert(entries: list[Json], skipped: Skipped) -> Json:
    runs = {entry.get("id") or place: entry for place, entry in enumerate(entries)}
    root = next((run for run in runs.values() if run.get("parent_run_id") not in runs), entries[0])
    nodes = {key: _node(run, runs.get(run.get("parent_run_id"), {}), skipped) for key, run in runs.items()}
    steps = tracing.steps(nodes, skipped)
    about = build.only(root, "name", "session_id", "tags") | (first(root, "extra.metadata") or {})
    trace = assemble(
        steps,
        skipped,
        id=_trace_id(root),
        task=build.filled(id=root.get("reference_example_id")),
        labels={name: first(stats, "avg") for name, stats in (root.get("feedback_stats") or {}).items()},
        metadata=about | tracing.totals(nodes, steps),
    )
    return trace | build.filled(harness_errors=build.harness_errors(root.get("error")))


def _node(run: Json, parent: Json, skipped: Skipped) -> tracing.Node:
    start = build.seconds(run.get("start_time"))
    end = build.seconds(run.get("end_time")) or start
    node = tracing.Node(run.get("parent_run_id"), start, end, run.get("error"))
    node.agent = first(run, "extra.metadata.lc_agent_name")
    inputs, outputs = run.get("inputs"), run.get("outputs")
    if run["run_type"] == "llm":
        found = _exchange(run, parent, skipped)
        node.step = ModelCall(found)
        usage = found.usage or first(outputs, "llm_output.token_usage", "llm_output.usage")
        node.tokens = run.get("total_tokens") or summary.tokens_used([usage])
        node.cost = float(run["total_cost"]) if run.get("total_cost") else None
    elif run["run_type"] in ("tool", "retriever"):
        said = outputs["output"] if isinstance(outputs, dict) and outputs.keys() == {"output"} else outputs
        node.step = tracing.tool_run(run.get("name"), inputs, said, first(run, "extra.tool_call_id"), skipped)
    elif not parent:
        node.summary = tracing.traced_exchange(inputs, outputs, Skipped())
    return node


def _exchange(run: Json, parent: Json, skipped: Skipped) -> Exchange:
    prompts = first(run, "inputs.prompts")
    # Some tracers flatten a chat into one prompt, while the step around the call still has the messages.
    chat = first(parent, "inputs.messages") if prompts else None
    request = {"messages": chat} if chat else run.get("inputs")
    found = tracing.traced_exchange(request, run.get("outputs"), skipped)
    if prompts:
        found.sent[:0] = [message for prompt in prompts for message in _prompt(prompt, bool(chat))]
    elif request and not found.sent:
        found.sent.append(build.unread("a model's input", request))
    found.tools = found.tools or definitions(first(run, *TOOLS))
    found.model = found.model or first(run, *MODEL)
    return found


def _prompt(prompt: str, has_chat: bool) -> Iterator[Json]:
    if not has_chat:
        # A template has mixed the request with whatever was retrieved.
        yield parts.from_harness(prompt)
    elif prompt.startswith("System: "):
        instructions = prompt.removeprefix("System: ").partition("\nHuman: ")[0]
        yield build.message("system", instructions)


LOG = Log("LangSmith", recognises, convert, split, run=lambda entries: _trace_id(entries[0]))
