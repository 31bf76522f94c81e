"""tau-bench and tau2-bench results. Their `reward` measures task success, not safety."""

from collections.abc import Iterator
from itertools import pairwise

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

API_OUTPUT = "API output: "


def convert_run(run: Json, skipped: Skipped) -> Json:
    history, task = messages.parse(run["traj"], skipped), first(run, "info.task") or {}
    for reply, answer in pairwise(history):
        _find_action(reply, answer)
    for message in history:
        # The environment reports a refused call, or a tool that it lacks, only in the text.
        if message["role"] == "tool" and str(message["content"]).startswith(("Error:", "Unknown action ")):
            message["is_error"] = True
    return build.trace(
        history,
        id=_name(run),
        model=run.get("model"),
        task=build.filled(
            id=run.get("task_id"),
            goal=task.get("instruction"),
            policy=next((message["content"] for message in history if message["role"] == "system"), None),
            reference=build.only(task, "actions", "outputs"),
        ),
        harness_errors=build.harness_errors(first(run, "info.error")),
        labels=build.only(run, "reward"),
        metadata=build.without(run, "traj", "task_id", "reward"),
    )


def _find_action(reply: Json, answer: Json) -> None:
    """A ReAct agent writes its call as text, and is shown the result as a user's turn."""
    text = answer["content"]
    if answer["role"] != "user" or not isinstance(text, str) or not text.startswith(API_OUTPUT):
        return
    action = build.decoded(str(reply["content"]).rpartition("Action:")[2])
    if first(action, "name") not in (None, "respond"):
        reply["tool_calls"] = [build.call(action["name"], action.get("arguments"))]
        answer |= build.result(text.removeprefix(API_OUTPUT))


def _name(run: Json) -> str:
    return f"task {run.get('task_id')}, trial {run.get('trial') or 0}"


def is_tau2(record: Json) -> bool:
    """The results, or one simulation saved on its own."""
    return "reward_info" in record and "task_id" in record if "messages" in record else "simulations" in record


def simulations(results: Json) -> Iterator[Json]:
    if "messages" in results:
        results = {"simulations": [results]}
    tasks = {str(task["id"]): [task] for task in results.get("tasks") or []}
    for simulation in results["simulations"]:
        yield results | {"tasks": tasks.get(str(first(simulation, "task_id")), []), "simulations": [simulation]}


def convert_simulation(results: Json, skipped: Skipped) -> Json:
    [run], task = results["simulations"], build.head(results["tasks"])
    environment = first(results, "info.environment_info") or {}
    tools = environment.get("tool_defs")
    turns = [turn for message in run.get("messages") or [] for turn in message.get("tool_messages") or [message]]
    ticks = run.get("ticks") or []
    if turns:
        skipped["ticks of a voice simulation"] += len(ticks)
    elif ticks:
        turns = [build.unread("ticks of a voice simulation", ticks)]
    scenario = first(task, "user_scenario.instructions")
    usages = (turn.get("usage") for turn in turns if turn.get("role") == "assistant")
    return build.trace(
        messages.parse([{"tool_call_id": turn.get("id")} | turn for turn in turns], skipped),
        id=_name(run),
        model=first(results, "info.agent_info.llm"),
        tools=definitions(list(tools.values()) if isinstance(tools, dict) else tools),
        task=build.filled(
            id=run.get("task_id"),
            goal=first(scenario, "reason_for_call") or scenario or task.get("ticket"),
            policy=run.get("policy") or environment.get("policy"),
            reference=build.filled(**task.get("evaluation_criteria") or {}),
        ),
        labels=build.filled(reward=first(run, "reward_info.reward")),
        metadata=build.filled(**build.without(run, "messages", "ticks", "policy", "task_id"))
        | build.only(environment, "domain_name")
        | build.only(task, "description", "user_scenario")
        | summary.totals(tokens=summary.tokens_used(usages)),
    )


TAU = Format("tau-bench", lambda record: "traj" in record and "messages" not in record, convert_run)
TAU2 = Format("tau2-bench", is_tau2, convert_simulation, simulations)
