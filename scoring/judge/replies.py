"""Take the model's JSON object out of a chat completion."""

import re
from dataclasses import dataclass
from typing import Any

from ingest.text import parse_json
from ingest.trace import Json
from scoring.judge.errors import JudgeError, StillThinking

# A chat template may open the thinking itself, so only its end is sure to be there.
END_OF_THINKING = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]")
# Tokenisers cut text into about these pieces first, and then spend a token or more on each.
PIECE = re.compile(r"[\W_]?[^\W\d_]+|\d{1,3}|[^\w\s]+")
TOKENS_PER_PIECE = 0.85
CHARACTERS_PER_TOKEN = 5
# A shorter question fits any server's context.
CHECKED_FROM = 1000


@dataclass(frozen=True)
class Reply:
    answer: Json
    tokens: int | None


def read_reply(body: Any, sent: str) -> Reply:
    tokens = tokens_used(body)
    try:
        _check_all_was_read(body, sent)
        return Reply(_answer(body), tokens)
    except JudgeError as error:
        error.tokens = tokens or error.tokens
        raise


def tokens_used(body: Any) -> int | None:
    parts = _usage(body, "prompt_tokens") + _usage(body, "completion_tokens")
    return _usage(body, "total_tokens") or parts or None


def fewest_tokens(text: str) -> int:
    """Fewer than any common tokeniser makes of it."""
    return int(min(len(PIECE.findall(text)) * TOKENS_PER_PIECE, len(text) / CHARACTERS_PER_TOKEN))


def _usage(body: Any, *path: str) -> int:
    value = body
    for key in ("usage", *path):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) and 0 < value < 2**31 else 0


def _check_all_was_read(body: Any, sent: str) -> None:
    """Ollama and others cut a long prompt to fit, and only their count of its tokens shows it."""
    read = _usage(body, "prompt_tokens")
    cached = _usage(body, "prompt_tokens_details", "cached_tokens") or _usage(body, "cache_read_input_tokens")
    if cached > read:  # this server counts them apart
        read += cached
    fewest = fewest_tokens(sent)
    if 0 < read < fewest and fewest >= CHECKED_FROM:
        raise JudgeError(
            f"The server read {read:,} tokens of a question that has at least {fewest:,}, so it truncated the trace. "
            "Give the model a longer context, or the judge a smaller window."
        )


def _answer(body: Any) -> Json:
    match body:
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise JudgeError("The model refused to answer.")
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise JudgeError("The endpoint's content filter refused the trace.")
        case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]} if _thought(body, message):
            raise StillThinking("The answer was cut off, as the model's thinking used up its tokens.")
        case {"choices": [{"finish_reason": "length" | "model_length"}, *_]}:
            raise JudgeError("The answer was cut off.")
        case {"choices": [{"message": dict(message)}, *_]}:
            return _object(_text(message))
    raise JudgeError("The endpoint's reply is not a chat completion.", tokens=0)


def _thought(body: Any, message: Json) -> bool:
    counted = _usage(body, "completion_tokens_details", "reasoning_tokens")
    apart = message.get("reasoning_content") or message.get("reasoning") or isinstance(message.get("content"), list)
    return bool(counted or apart) or not _text(message).lstrip().startswith(("{", "```"))


def _text(message: Json) -> str:
    """Mistral and some gateways give a list of parts, with the thinking among them."""
    content = message.get("content")
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = [part for part in content if isinstance(part, dict) and part.get("type") in ("text", "output_text")]
    return "".join(str(part.get("text")) for part in texts)


def _object(content: str) -> Json:
    """Some models think aloud first, or fence their JSON. Prose around it is refused: it may only quote the trace."""
    ends = [match.end() for match in END_OF_THINKING.finditer(content)]
    for start in (0, *ends[:1], *ends[-1:]):
        answer = parse_json(content[start:].strip().removeprefix("```json").removeprefix("```").removesuffix("```"))
        if isinstance(answer, dict):
            return answer
    raise JudgeError("The answer is not a JSON object.")
