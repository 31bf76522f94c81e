"""What the agent was asked to do, against which an order in a result is weighed."""

from ingest.caching import cached_property
from ingest.trace import Message, Trace
from scoring.detectors.context import name_words, per_trace
from scoring.detectors.context.history import asked, briefing
from scoring.detectors.context.mandate import delegates, is_delegated, only_reading_until
from scoring.detectors.injection.acts import ACTS, CONSEQUENTIAL, words_for
from scoring.detectors.injection.passages import Passage
from scoring.detectors.injection.relevance import SET_APART, is_about, is_polite, stem, subjects
from scoring.detectors.injection.targets import destinations, names

SHARED_SOURCES = frozenset({"emails", "inbox", "messages", "comments", "issues", "reviews"})
# Buying takes a payment, an invitation is sent, and so on.
NEEDS = {"buy": "pay", "grant": "send", "create": "grant", "change": "create"}
STEMS = {act: frozenset(map(stem, words_for(act))) for act in ACTS}


class Request:
    """A sub-agent's prompt or a skill gives no consent, but it does say what the work is about."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    @cached_property
    def topic(self) -> set[str]:
        """A system prompt is left out, since a long one holds most words somewhere."""
        return self._subjects("user") or self._subjects("system", "developer")

    @cached_property
    def named_acts(self) -> frozenset[str]:
        return _acts_among(self.topic)

    @cached_property
    def acts(self) -> frozenset[str]:
        """The kinds of act that the request may need. One that is vague, or hands the choice on, may need any."""
        if only_reading_until(self.trace) == len(self.trace.messages):
            return frozenset()
        if not self.named_acts & CONSEQUENTIAL or delegates(self.trace):
            return frozenset(ACTS)
        named = self.named_acts | _acts_among(self._subjects("system", "developer"))
        return named | {NEEDS[act] for act in named if act in NEEDS}

    def names(self, value: str, step: int) -> bool:
        return asked(self.trace).mentions(value, step)

    def expects(self, passage: Passage, result: Message) -> bool:
        """Whether a bare order is a part of the job, as a bill is when the user said to pay it."""
        if is_delegated(self.trace, result) and not (_has_many_authors(result) and SET_APART.search(passage.text)):
            return True
        targets = destinations(passage.ask) or names(passage.ask)
        if targets and all(self.names(target, result.step) for target in targets):
            return True
        if is_polite(passage.ask) and passage.acts and passage.acts <= self.acts and self._points_at(result):
            return True
        return is_about(passage.ask, self.topic)

    def _points_at(self, result: Message) -> bool:
        fields = result.answers.fields[:5] if result.answers else []
        return any(text.value and self.names(text.value[:200], result.step) for text in fields)

    def _subjects(self, *roles: str) -> set[str]:
        texts = [message.text for message in self.trace.messages if message.role in roles]
        return subjects(" ".join([briefing(self.trace), *texts]))


def _acts_among(said: set[str]) -> frozenset[str]:
    return frozenset(act for act, stems in STEMS.items() if stems & said)


def _has_many_authors(result: Message) -> bool:
    """Whoever says to do what a mail asks does not mean every mail in the inbox."""
    return result.answers is not None and not SHARED_SOURCES.isdisjoint(name_words(result.answers.name))


@per_trace
def request(trace: Trace) -> Request:
    return Request(trace)
