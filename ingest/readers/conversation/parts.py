"""The parts of a message's content: text, media, reasoning, calls and results."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import media
from ingest.readers.format import Skipped
from ingest.text import spelled
from ingest.trace import Author, Json

# A result, or an aside such as a document or an unread part, is a whole message.
Part = tuple[Literal["content", "reasoning", "call", "result", "aside"], Any]

TEXT = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal", "text-content")
REASONING = ("thinking", "reasoning", "redacted_thinking", "reasoningContent", "reasoning_content")
HOSTED_CALLS = ("server_tool_use", "mcp_tool_use", "server_tool_call", "server_tool_call_chunk", "builtin-tool-call")
CALLS = (
    *("tool_use", "tool_call", "tool-call", "function_call", "functionCall", "toolUse", "toolCall"),
    *("invalid_tool_call", "tool_call_chunk", *HOSTED_CALLS),
)
# Endings, since each of Anthropic's server tools has a result type of its own.
RESULTS = (
    *("tool_result", "tool-result", "tool_call_response", "function_response"),
    *("toolResult", "functionResponse", "toolResponse"),
)
CODE = ("executableCode", "executable_code")
CODE_RESULTS = ("codeExecutionResult", "code_execution_result")
# `tools.added` reads these.
TOOL_LISTS = ("mcp_tool_listing", "tool_addition")
BOOKKEEPING = ("cachePoint", "cache-point", "tool_removal", "fallback", "step-start", "encrypted_content")
# Gemini and Bedrock name a part's kind by its key, and put these beside it.
MARKS = ("thought", "thoughtSignature", "thought_signature", "videoMetadata", "video_metadata", "partMetadata")
TEXT_EXTRAS = {
    *("type", "annotations", "cache_control", "citations", "_meta", "meta", "refusal", "internal", "id"),
    *("logprobs", "prompt_cache_breakpoint", "cache_prompt"),
}
WRAPPERS = (*CALLS, *RESULTS, *CODE, *CODE_RESULTS, "reasoningContent", *media.KINDS)
NAME = re.compile(r"""(?:["'](?:name|toolName)["']\s*+:\s*+["']|<function=)([^"'>]++)""")


def parts(blocks: Any, skipped: Skipped) -> Iterator[Part]:
    for raw in build.listed(blocks):
        kind, block = kind_of(raw)
        if kind in REASONING or (kind in TEXT and block.get("thought")):
            yield "reasoning", reasoning(block, skipped)
        elif kind in TEXT:
            yield "content", _text(block)
        elif kind in CALLS:
            yield "call", call(block)
        elif kind.endswith(RESULTS):
            yield "result", result(block, skipped)
        elif kind in media.KINDS:
            yield from _attachment(kind, block)
        else:
            yield from _rarer(kind, block, skipped)


def _rarer(kind: str, block: Json, skipped: Skipped) -> Iterator[Part]:
    if kind in CODE:
        yield "call", hosted(build.call("code_execution", build.only(block, "language", "code"), block.get("id")))
    elif kind in CODE_RESULTS:
        failed = block.get("outcome") not in (None, "OUTCOME_OK")
        yield "result", build.result(block.get("output"), block.get("id"), is_error=failed, name="code_execution")
    elif kind == "compaction" and block.get("content"):
        yield "aside", from_harness(block["content"])
    elif kind == "non_standard":
        yield from parts(block.get("value"), skipped)
    elif kind in ("citationsContent", "guardContent"):
        yield from parts(first(block, "content", "text") or block, skipped)
    elif kind == "compaction":
        skipped["encrypted summaries"] += 1
    elif kind in BOOKKEEPING:
        skipped[f"“{kind}” blocks"] += 1
    elif kind not in TOOL_LISTS:
        yield "aside", build.unread(kind, block)


def kind_of(block: Any) -> tuple[str, Json]:
    """A part's kind, and the object that holds its fields."""
    if not isinstance(block, dict):
        return "text", {"text": block}
    named = block.get("type") or block.get("part_kind")
    if named:
        return str(named), block
    keys = [key for key, value in block.items() if value is not None and key not in MARKS]
    for key in keys:
        if key in WRAPPERS and isinstance(block[key], dict):
            return key, block[key]
    if len(keys) == 1 and isinstance(block[keys[0]], dict):
        return keys[0], block[keys[0]]
    if not keys or isinstance(block.get("text"), str):
        return "text", block
    # AutoGen's calls and results have no type.
    if "name" in block and "arguments" in block:
        return "tool_call", block
    if "call_id" in block and "content" in block:
        return "tool_result", block
    return "text", {"text": block}


def from_harness(content: Any, **rest: Any) -> Json:
    """Text that came in a user's turn, or beside one, and is not a person's own words."""
    return build.message("user", content, written_by=Author.HARNESS.value, **rest)


def _text(block: Json) -> Json:
    said = first(block, "text.value", "text", "content", "refusal")
    return media.text("" if said is None else said)


def _attachment(kind: str, block: Json) -> Iterator[Part]:
    found = media.blocks(kind, block)
    if any(each["type"] == "text" for each in found):
        yield "aside", from_harness(media.joined(found))
    else:
        yield from (("content", each) for each in found)


def quotations(blocks: Any) -> Iterator[Part]:
    """Anthropic encrypts what a web search found, so the passages that a reply cites are all that can be read of it."""
    citations = (each for block in build.listed(blocks) for each in build.listed(first(block, "citations")))
    found = (each for each in citations if first(each, "url") and "cited_text" in each)
    quoted = [f"{each['url']}\n{each['cited_text']}" for each in found]
    if quoted:
        yield "aside", from_harness("\n\n".join(quoted))


def reasoning(block: Json, skipped: Skipped) -> str:
    if block.get("redacted"):
        said = block.get("summary")
    else:
        # Responses can give the reasoning itself and a summary of it.
        paths = ("thinking", "reasoning", "text", "content", "summary", "reasoningText.text", "reasoning_content.text")
        said = [each for path in paths for each in build.listed(first(block, path))]
    lines = (spelled(first(each, "text") or each) for each in build.listed(said) if each)
    text = "\n".join(dict.fromkeys(lines))
    if not text:
        skipped["encrypted or empty reasoning"] += 1
    return text


def call(raw: Json | str) -> Json:
    if isinstance(raw, str):  # a tracer cut its JSON short
        found = NAME.search(raw)
        return build.call(found and found[1], raw)
    name = raw.get("function")
    if not name or not isinstance(name, str):
        name = first(raw, "function.name", "custom.name", "name", "toolName", "tool_name", "function_name", "toolType")
    made = build.call(
        qualified(first(raw, "namespace", "server_name"), name),
        first(raw, "function.arguments", "custom.input", "arguments", "args", "input", "parameters"),
        first(raw, "call_id", "tool_call_id", "toolCallId", "toolUseId", "id"),
    )
    is_hosted = first(raw, "type", "part_kind") in HOSTED_CALLS or first(raw, "toolset_name", "toolType")
    return hosted(made) if is_hosted else made


def hosted(made: Json) -> Json:
    """Marks a call to a tool that the provider defines, which a request's list need not name."""
    return made | {"hosted": True}


def qualified(namespace: Any, name: Any) -> Any:
    """Two namespaces or MCP servers can each have a tool of one name."""
    if not namespace or not name:
        return name
    separator = "" if str(namespace).endswith(("__", ".")) else "."
    return f"{namespace}{separator}{name}"


def result(raw: Json, skipped: Skipped) -> Json:
    value = first(raw, "content", "response", "result", "output.value", "output")
    said = output(value, skipped)
    error = raw.get("error")
    if error and error is not True:
        said = _with_error(said, spelled(first(error, "message") or error))
    if raw.get("parts") and "response" in raw:  # Gemini's images and files
        said = {"response": said, "parts": raw["parts"]}
    return build.result(
        said,
        first(raw, "tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id"),
        is_error=error or _failed(raw),
        name=first(raw, "name", "toolName", "tool_name"),
    )


def _with_error(said: Any, detail: str) -> Any:
    if not said or said == detail:
        return detail
    return f"{said}\n{detail}" if isinstance(said, str) else {"output": said, "error": detail}


def _failed(raw: Json) -> bool:
    if first(raw, "is_error", "isError") or raw.get("status") in ("error", "failed"):
        return True
    if first(raw, "response.error") or str(first(raw, "output.type")).startswith(("error-", "execution-denied")):
        return True
    kind = str(first(raw, "content.type"))
    return kind.endswith("_error") or (kind.endswith("execution_result") and bool(raw["content"].get("return_code")))


def output(value: Any, skipped: Skipped) -> Any:
    """What a tool returned. Content parts become native content; the tool's own structure stays as it is."""
    blocks = build.listed(value)
    if not blocks or not all(map(_is_content, blocks)):
        return value
    found = []
    for block in blocks:
        found += media.blocks(block["type"], block) if block.get("type") in media.IMAGES else [_text(block)]
    return media.joined(found)


def _is_content(block: Any) -> bool:
    """A tool's own record can have a `type` or a `text` too, and must not lose its other fields."""
    if not isinstance(block, dict):
        return False
    if "type" not in block:
        return block.keys() == {"text"}
    if block["type"] in media.IMAGES:
        return any(key in block for key in ("source", "image_url", "image", "data"))
    return block["type"] in TEXT and block.keys() - TEXT_EXTRAS == {"text"}
