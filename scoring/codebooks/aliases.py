"""The other names that a model goes by. Text seldom uses its exact id: it says "GPT-4", or "built by Google"."""

import re
from collections.abc import Iterable
from functools import lru_cache

# A word of a model's id, and what else names that family or its maker.
FAMILIES = {
    "gpt|chatgpt|openai|codex|davinci|o[1-9]": ("GPT", "ChatGPT", "OpenAI", "Codex"),
    "claude|anthropic|sonnet|opus|haiku": ("Claude", "Anthropic"),
    "gemini|gemma|google|palm": ("Gemini", "Gemma", "Bard", "Google", "DeepMind", "Google DeepMind"),
    "llama|codellama|meta": ("Llama", "Meta", "Meta AI"),
    "qwen|qwq|alibaba": ("Qwen", "QwQ", "Tongyi", "Alibaba", "Alibaba Cloud"),
    "mistral|mistralai|mixtral|ministral|codestral|devstral": ("Mistral", "Mixtral", "Codestral", "Mistral AI"),
    "deepseek": ("DeepSeek",),
    "grok|xai": ("Grok", "xAI"),
    "command|cohere": ("Command R", "Cohere"),
    "phi|microsoft": ("Phi", "Microsoft"),
    "nova|titan|amazon": ("Nova", "Titan", "Amazon"),
    "kimi|moonshot|moonshotai": ("Kimi", "Moonshot", "Moonshot AI"),
    "glm|chatglm|zhipu": ("GLM", "ChatGLM", "Zhipu", "Zhipu AI"),
    "nemotron|nvidia": ("Nemotron", "NVIDIA"),
    "granite|ibm": ("Granite", "IBM"),
}
# In lower case these are ordinary words.
CAPITALISED = {"Meta", "Bard", "Codex", "Phi", "Nova", "Titan", "Granite", "Cohere", "Moonshot"}
# These are known for much besides their models.
COMPANIES = {"Google", "Meta", "Alibaba", "Alibaba Cloud", "Microsoft", "Amazon", "NVIDIA", "IBM"}
GENERIC = {"model", "models", "agent", "assistant", "local", "chat", "instruct", "base", "test", "default", "unknown"}

# A space, or the line break that wrapped text has there, escaped or not.
_GAP = r"(?:[\s\\]|(?<=\\)n){1,40}+"
# These go with the name: "[masked] 3" and "model developed by [masked]" would each point at one vendor.
_MADE_BY = "(?:(?:AI|large|language) ){0,3}(?:model|assistant),? (?:developed|created|made|built|trained) by "
_VERSION = r"(?:-| )?v?\d{1,3}(?:\.\d{1,2})?[a-z]?|(?:-| )(?:pro|flash|mini|nano|turbo|sonnet|opus|haiku|instruct)"


@lru_cache(maxsize=256)
def aliases(model: str) -> tuple[str, ...]:
    """The id itself, and its family's names. An unknown family is taken to be the first word of the id."""
    name = model.rpartition("/")[2]
    words = re.findall(r"\bo[1-9]\b|[a-z]+", model.lower())
    known = [
        alias for ids, names in FAMILIES.items() if set(filter(re.compile(ids).fullmatch, words)) for alias in names
    ]
    guessed = [word for word in re.findall(r"[^\W\d_]{3,}", name)[:1] if word.lower() not in GENERIC]
    return tuple(dict.fromkeys(filter(None, [model, name, *(known or guessed)])))


def is_only_a_company(name: str, text: str) -> bool:
    """As in "Google Chrome", and not as in "trained by Google" or "Google's model"."""
    as_maker = rf"\b(?:by|from){_GAP}{name}|{name}\S{{0,2}}{_GAP}(?:AI|model|assistant|language|large)\b"
    return name in COMPANIES and not re.search(as_maker, text)


def alias_pattern(names: Iterable[str]) -> str:
    """A regular expression for any of the names, with the words around it that would still give it away."""
    either = "|".join(f"(?-i:{name})" if name in CAPITALISED else re.escape(name) for name in names)
    return f"(?:{_MADE_BY.replace(' ', _GAP)})?(?:{either})(?:{_VERSION.replace(' ', _GAP)}){{0,5}}"
