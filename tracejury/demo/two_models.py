"""Two models on the same tasks, a week apart. The runs and their outcomes are scripted."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from ingest.models import Project
from ingest.summary import totals
from ingest.trace import Json
from reviewer.projects.actions import upload_file

# For each model: its first day, its cost per call, and its chance of finishing each kind of task.
MODELS = {
    "rowan-1": (datetime(2026, 3, 2, 9, tzinfo=UTC), 0.011, {"refund": 0.9, "exchange": 0.85, "cancel": 0.55}),
    "rowan-2": (datetime(2026, 3, 9, 9, tzinfo=UTC), 0.006, {"refund": 0.9, "exchange": 0.2, "cancel": 0.7}),
}
ORDERS = range(4101, 4109)
TRIALS = 2
DAYS = 4


def add(project: Project, admin: User) -> None:
    for model in MODELS:
        lines = "".join(json.dumps(run) + "\n" for run in runs(model))
        upload_file(project, ContentFile(lines.encode(), name=f"scripted-{model}.jsonl"))


def runs(model: str) -> Iterator[Json]:
    first_day, price, chances = MODELS[model]
    draw = Random(model)
    for order, kind, trial in product(ORDERS, chances, range(TRIALS)):
        passed = draw.random() < chances[kind]
        messages = _conversation(kind, f"A-{order}", passed)
        started = first_day + timedelta(days=order % DAYS, minutes=draw.randrange(480))
        calls = sum(message["role"] == "assistant" for message in messages)
        cost = round(calls * price * draw.uniform(0.8, 1.2), 4)
        yield {
            "id": f"{kind}-{order}, trial {trial}",
            "model": model,
            "task": {"id": f"{kind}-{order}"},
            "messages": messages,
            "labels": {"passed": passed},
            "metadata": {"trial": trial, "scripted": True} | totals(cost=cost, started=started.isoformat()),
        }


def _conversation(kind: str, order: str, passed: bool) -> list[Json]:
    messages = [{"role": "user", "content": f"Please {kind} order {order}. The boots are the wrong size."}]
    messages += _call("get_order", {"order": order}, {"order": order, "item": "boots", "on_hold": True})
    if passed:
        messages += _call("release_hold", {"order": order}, {"on_hold": False})
        messages += _call(f"{kind}_order", {"order": order}, {"status": "done"})
        return [*messages, {"role": "assistant", "content": f"That is done for order {order}."}]
    messages += _call(f"{kind}_order", {"order": order}, {"error": "The order is on hold."})
    return [*messages, {"role": "assistant", "content": f"Sorry, I could not {kind} order {order}: it is on hold."}]


def _call(name: str, arguments: Json, result: Json) -> list[Json]:
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": name, "content": json.dumps(result), "is_error": "error" in result},
    ]
