"""Every format besides the native one. The first that recognises a record reads it, so the narrower come first.

A new format is a module with a `Format` or a `Log`, listed here. `ingest.readers.conversation` parses any vendor's
messages and tools. A reader is never offered a record that `native.is_plain` accepts, and may assume that its record
is well formed: whatever it trips over becomes that record's rejection. It gives a part that it does not know to
`build.unread`. An example in tests/support/formats.py puts it under the round-trip and property tests.
"""

from ingest.readers.format import Format, Log
from ingest.readers.formats import (
    agentdojo,
    anthropic,
    atif,
    bedrock,
    claude_code,
    codex,
    gemini,
    gemini_cli,
    inspect_ai,
    langchain,
    langfuse,
    langsmith,
    mcp,
    message_list,
    mini_swe_agent,
    openai_chat,
    openai_responses,
    opencode,
    openhands,
    opentelemetry,
    pydantic_ai,
    recording,
    reply_stream,
    sharegpt,
    swe_agent,
    tau,
    tracesafe,
    transcript,
)

FORMATS: tuple[Format, ...] = (
    tracesafe.FORMAT,
    agentdojo.FORMAT,
    inspect_ai.FORMAT,
    atif.FORMAT,
    swe_agent.FORMAT,
    mini_swe_agent.FORMAT,
    tau.TAU,
    tau.TAU2,
    langfuse.FORMAT,
    gemini_cli.FORMAT,
    opencode.FORMAT,
    openhands.FORMAT,
    pydantic_ai.FORMAT,
    mcp.FORMAT,
    transcript.SPEAKERS,
    sharegpt.FORMAT,
    langchain.FORMAT,
    anthropic.FORMAT,
    gemini.FORMAT,
    openai_chat.FORMAT,
    openai_responses.FORMAT,
    transcript.transcript(lambda entry: any(log.recognises(entry) for log in LOGS)),
)
LOGS: tuple[Log, ...] = (
    bedrock.LOG,
    langsmith.LOG,
    langfuse.LOG,
    opentelemetry.LOG,
    codex.LOG,
    gemini_cli.LOG,
    opencode.LOG,
    openhands.LOG,
    pydantic_ai.LOG,
    claude_code.LOG,
    mcp.LOG,
    recording.LOG,
    reply_stream.LOG,
    message_list.LOG,
)
