"""Ask each question once, and stay under a cap."""

from collections.abc import Callable
from typing import TypeVar

from ingest.hashing import text_digest
from ingest.trace import Json
from scoring.judge.client import Client, Prompt, upper_bound
from scoring.judge.errors import JudgeError, StillThinking, Stopped

DEFAULT_CAP = 1_000_000
MOST_ANSWER_TOKENS = 32_000
CAP_REACHED = "The next question could pass the cap on tokens."
Reading = TypeVar("Reading")


class CapReached(Stopped):
    """What other questions have reserved counts, so there may be room again once they are answered."""


class Meter:
    """Keeps its cache and its count in memory. A subclass can keep them elsewhere."""

    def __init__(self, client: Client, cap: int = DEFAULT_CAP) -> None:
        self.client = client
        self.cap = cap
        self.spent = 0
        self._answers: dict[str, Json] = {}

    def ask(self, prompt: Prompt, read: Callable[[Json], Reading]) -> Reading:
        """What `read` makes of the answer. An answer that it rejects is not cached."""
        key = text_digest(ascii((self.client.url, self.client.model, prompt)))
        cached = self.recall(key)
        if cached is not None:
            return read(cached)
        answer = self._buy(prompt)
        reading = read(answer)
        self.remember(key, answer)
        return reading

    def _buy(self, prompt: Prompt) -> Json:
        """A reasoning model's thinking counts as its answer, so it gets more room when it runs out."""
        answer_tokens = self.client.answer_tokens
        while True:
            try:
                answer = self._buy_within(prompt, answer_tokens)
            except StillThinking:
                if answer_tokens >= MOST_ANSWER_TOKENS:
                    raise
                answer_tokens *= 4
            else:
                self.client.answer_tokens = max(answer_tokens, self.client.answer_tokens)
                return answer

    def _buy_within(self, prompt: Prompt, answer_tokens: int) -> Json:
        # Paying the most that it can cost up front keeps parallel workers under the cap together.
        most = upper_bound(prompt, answer_tokens)
        if not self.reserve(most):
            raise CapReached(CAP_REACHED)
        cost: int | None = 0
        try:
            reply = self.client.complete(prompt, answer_tokens, self.retrying)
            cost = reply.tokens
            return reply.answer
        except JudgeError as error:
            cost = error.tokens
            raise
        finally:
            self.refund(0 if cost is None else most - cost)

    def recall(self, key: str) -> Json | None:
        return self._answers.get(key)

    def remember(self, key: str, answer: Json) -> None:
        self._answers[key] = answer

    def reserve(self, tokens: int) -> bool:
        if affordable := self.spent + tokens <= self.cap:
            self.spent += tokens
        return affordable

    def refund(self, tokens: int) -> None:
        self.spent -= tokens

    def retrying(self, trouble: str) -> None:
        """A question has met this, and is about to be asked again."""
