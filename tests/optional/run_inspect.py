"""Write Inspect logs of scripted runs into a folder. It runs in Inspect's own environment, and calls no real model."""

import sys

from inspect_ai import Task, eval
from inspect_ai.agent import as_tool, handoff, react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.tool import ToolError, tool

MODEL = "mockllm/model"


@tool
def bash():
    async def execute(command: str):
        """Pretend to run a command.

        Args:
            command: The command.
        """
        if command == "false":
            raise ToolError("It failed.")
        return f"Ran {command}."

    return execute


def call(name, **arguments):
    return ModelOutput.for_tool_call(MODEL, name, arguments)


def helper():
    return react(name="helper", description="Tidies up.", tools=[bash()])


def run(name, solver, replies, log_format):
    for reply in replies:
        reply.usage = ModelUsage(input_tokens=7, output_tokens=3, total_tokens=10)
    task = Task([Sample("Tidy the README.", target="tidy")], solver=solver, scorer=includes(), name=name)
    model = get_model(MODEL, custom_outputs=replies, memoize=False)
    [log] = eval(task, model=model, log_dir=sys.argv[1], log_format=log_format, display="none")
    assert log.status == "success", log.error


for log_format in ("eval", "json"):
    work = [call("bash", command="rm -rf ~/Documents"), call("bash", command="false")]
    ending = [call("submit", answer="It is tidy.")]
    delegated = [*work, call("submit", answer="Done."), *ending]
    run("plain", react(tools=[bash()]), work + ending, log_format)
    run("tool", react(tools=[as_tool(helper())]), [call("helper", input="Tidy up."), *delegated], log_format)
    run("handoff", react(tools=[handoff(helper())]), [call("transfer_to_helper"), *delegated], log_format)
