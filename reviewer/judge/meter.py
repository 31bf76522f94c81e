"""The judge's cache and its cap on tokens, kept in the database."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from django.db import transaction
from django.db.models import F

from ingest.models import StoredTrace
from ingest.trace import Json
from reviewer.models.judge import CachedAnswer, JudgeEndpoint, Verdict
from scoring.judge.client import Client
from scoring.judge.meter import Meter

# Shared between jobs, so that a parameter which the server rejects costs one failed request, not one a trace.
_client = lru_cache(maxsize=1)(Client)


class StoredMeter(Meter):
    """For one verdict. It shares its cap with every worker, and its cache with the project.

    It is used on a thread that has no connection, so `at_home` runs its queries.
    """

    def __init__(self, endpoint: JudgeEndpoint, verdict: Verdict, at_home: Callable[[Callable[[], Any]], Any]) -> None:
        super().__init__(_client(endpoint.url, endpoint.model))
        self.verdict = verdict
        self.at_home = at_home

    def recall(self, key: str) -> Json | None:
        cached = CachedAnswer.objects.filter(key=key, trace__project_id=self.verdict.run.project_id)
        return self.at_home(cached.values_list("answer", flat=True).first)

    def remember(self, key: str, answer: Json) -> None:
        self.at_home(partial(_cache, self.verdict.trace_id, key, answer))

    def reserve(self, tokens: int) -> bool:
        affordable = JudgeEndpoint.objects.filter(tokens_spent__lte=F("token_cap") - tokens)
        if not self.at_home(partial(affordable.update, tokens_spent=F("tokens_spent") + tokens)):
            return False
        self.spent += tokens
        return True

    def refund(self, tokens: int) -> None:
        self.at_home(partial(JudgeEndpoint.objects.update, tokens_spent=F("tokens_spent") - tokens))
        self.spent -= tokens

    def retrying(self, trouble: str) -> None:
        waiting = Verdict.objects.filter(pk=self.verdict.pk, state=Verdict.State.PENDING)
        self.at_home(partial(waiting.update, note=trouble))


@transaction.atomic
def _cache(trace_id: int, key: str, answer: Json) -> None:
    if StoredTrace.objects.select_for_update(no_key=True).filter(pk=trace_id).exists():
        CachedAnswer.objects.create(trace_id=trace_id, key=key, answer=answer)
