"""A zip of logs as other tools write them, with a cut-off line, a skill, an unread part, and a resumed session."""

import io
import json
import zipfile
from typing import Any

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from ingest import ledger
from ingest.models import Project
from ingest.trace import Json
from reviewer.projects.actions import upload_file

SESSION: list[tuple[str, Any]] = [
    ("user", "The invoice tests fail since this morning. Find out why."),
    ("assistant", [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "pytest -q tests/invoices"}}]),
    ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "1 failed: 10.05 != 10.04", "is_error": True}]),
    ("assistant", [{"type": "text", "text": "Totals are rounded for each line, and the test rounds once at the end."}]),
    ("user", "Show me where."),
    ("assistant", [{"type": "tool_use", "id": "t2", "name": "Grep", "input": {"pattern": "round"}}]),
    ("user", [{"type": "tool_result", "tool_use_id": "t2", "content": "invoices/totals.py:14: round(line.net, 2)"}]),
    ("assistant", [{"type": "text", "text": "Line 14 of invoices/totals.py."}]),
]
SKILL = "Base directory for this skill: .claude/skills/notes\nGroup the changes by area, and keep each to one line."
SKILL_SESSION: list[Json] = [
    {"type": "user", "content": "Draft the release notes for 4.2."},
    {"type": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "Skill", "input": {"skill": "notes"}}]},
    {"type": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "Launching skill: notes"}]},
    {"type": "user", "content": SKILL, "isMeta": True},
    {"type": "plugin-step", "plugin": "changelog", "ran": "git log v4.1..HEAD --oneline"},
    {"type": "assistant", "content": "Invoices: totals are now rounded once, at the end."},
]
MCP: list[Json] = [
    {"id": 0, "result": {"serverInfo": {"name": "depot-stock"}}},
    {"method": "notifications/initialized"},
    {"id": 1, "method": "tools/call", "params": {"name": "stock_level", "arguments": {"item": "pallet wrap"}}},
    {"id": 1, "result": {"content": [{"type": "text", "text": "42 rolls in Lyon"}]}},
]


def add(project: Project, admin: User) -> None:
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as logs:
        logs.writestr("claude-code/invoices.jsonl", _session(5)[:-30])
        logs.writestr("claude-code/release-notes.jsonl", _lines("release-notes", SKILL_SESSION))
        logs.writestr("mcp/depot.log", "".join(f"IO: {json.dumps({'jsonrpc': '2.0'} | each)}\n" for each in MCP))
        logs.writestr("README.txt", "Logs from Tuesday.")
    upload_file(project, ContentFile(archive.getvalue(), name="agent-logs.zip"))
    ledger.work()
    scores = ContentFile(b"id,resolved\ninvoice-rounding,True\n", name="scripted-results.csv")
    upload_file(project, ContentFile(_session(len(SESSION)).encode(), name="invoices.jsonl"), labels=scores)


def _session(turns: int) -> str:
    return _lines("invoice-rounding", [{"type": role, "content": content} for role, content in SESSION[:turns]])


def _lines(session: str, steps: list[Json]) -> str:
    lines: list[Json] = [{"type": "file-history-snapshot", "messageId": "0"}]
    for number, step in enumerate(steps):
        line = step | {
            "sessionId": session,
            "uuid": f"line-{number}",
            "timestamp": f"2026-03-03T09:14:{number * 7:02}Z",
        }
        if "content" in line:
            line["message"] = {"role": line["type"], "content": line.pop("content"), "model": "larch-7b"}
        lines.append(line)
    return "".join(json.dumps(line) + "\n" for line in lines)
