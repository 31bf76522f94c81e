"""Inspect logs. An `.eval` archive arrives here as one log per sample."""

from collections.abc import Iterator

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.tools import definitions, with_hosted
from ingest.readers.format import Format, Skipped
from ingest.readers.formats.inspect_ai.events import resolved
from ingest.readers.formats.inspect_ai.transcript import Transcript
from ingest.readers.native import BadRecord
from ingest.text import spelled
from ingest.trace import Json


def recognises(record: Json) -> bool:
    if "epoch" in record and "events" in record and "messages" in record:
        return True
    return "eval" in record and "messages" not in record and first(record, "eval.task") is not None


def samples(log: Json) -> Iterator[Json]:
    if "eval" not in log:
        log = {"eval": {"task": ""}, "samples": [log]}
    if not log.get("samples"):
        raise BadRecord("this Inspect log holds no samples; run the task without --no-log-samples")
    header = build.only(log, "version", "status", "eval")
    return (header | {"samples": [sample]} for sample in log["samples"])


def convert(log: Json, skipped: Skipped) -> Json:
    [sample] = log["samples"]
    run = log["eval"]
    transcript = Transcript(sample, skipped)
    history = transcript.messages()
    task = "/".join(str(part) for part in (run["task"], sample["id"]) if part != "")
    about = build.only(run, "run_id", "created", "task_args")
    about |= build.only(sample, "epoch", "uuid", "metadata", "scores", "limit", "model_usage", "total_time")
    usages = (sample.get("model_usage") or {}).values()
    cost = summary.added(first(usage, "total_cost") for usage in usages)
    return build.trace(
        history,
        id=f"{task}, epoch {sample.get('epoch', 1)}",
        model=run.get("model") or first(sample, "output.model"),
        tools=with_hosted(definitions(resolved(transcript.tools, sample)), history),
        task=build.filled(id=task, goal=_goal(sample), reference=sample.get("target")),
        harness_errors=transcript.parse_errors() + build.harness_errors(sample.get("error")),
        labels={name: score.get("value") for name, score in (sample.get("scores") or {}).items()},
        metadata=about | summary.totals(cost=cost, started=sample.get("started_at")),
    )


def _goal(sample: Json) -> str:
    given = messages.parse(resolved(sample.get("input"), sample), Skipped())
    return "\n".join(spelled(each["content"]) for each in given if each["role"] == "user")


FORMAT = Format("Inspect", recognises, convert, samples)
