"""One conversation from a tracer's model calls and tool runs.

Each model call repeats the history, and a tool call shows up as a reply, as a run and in later history, often with no
id. Everything is kept once, where it first happened.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from ingest.readers import build
from ingest.readers.conversation.exchange import Exchange
from ingest.readers.conversation.likeness import call_keys, fingerprint, loose_keys
from ingest.readers.conversation.tools import definitions, with_hosted
from ingest.readers.format import Skipped
from ingest.trace import Author, Json, Trace


@dataclass
class ModelCall:
    exchange: Exchange
    start: float = 0
    end: float = 0
    agent: str | None = None
    error: Any = None
    is_delegated: bool = False  # made inside a tool's run, so its prompt is not the person's


@dataclass
class ToolRun:
    name: str
    arguments: Any
    output: Any
    call_id: Any = None
    start: float = 0
    end: float = 0
    agent: str | None = None
    error: Any = None


Step = ModelCall | ToolRun


def assemble(steps: list[Step], skipped: Skipped, *, own_calls_only: bool = False, **about: Any) -> Json:
    """With `own_calls_only`, calls that the first request inherited from an earlier trace are not counted again."""
    events = sorted(_events(steps), key=lambda event: event[:2])
    run_ids = {str(step.call_id) for step in steps if isinstance(step, ToolRun) and step.call_id}
    story = _Story(events[0][2].agent if events else None, run_ids)
    for _, _, step, ended in events:
        if isinstance(step, ModelCall):
            story.add_model_call(step)
        elif ended:
            story.end_run(step)
        else:
            story.start_run(step)
    if own_calls_only:
        story.set_inherited_calls_aside(skipped)
    asked = [step for _, _, step, _ in events if isinstance(step, ModelCall)]
    return build.trace(
        story.messages,
        model=next(filter(None, (step.exchange.model for step in asked)), None),
        tools=with_hosted(definitions([step.exchange.tools for step in asked]), story.messages),
        # An error that the agent got past, by a retry, did not stop the run.
        harness_errors=build.harness_errors(asked[-1].error, "model") if asked else None,
        **about,
    )


def _events(steps: list[Step]) -> Iterator[tuple[float, int, Step, bool]]:
    """A result comes when its run ends, so that a sub-agent's work sits between the call and the result."""
    for step in steps:
        if isinstance(step, ModelCall):
            yield step.start, 1, step, False
        else:
            yield step.start, 2, step, False
            yield max(step.start, step.end), 0 if step.end > step.start else 2, step, True


@dataclass(eq=False)
class _Call:
    raw: Json
    message: Json
    inherited: bool = False
    requested: bool = False
    ran: bool = False
    result: Json | None = None


class _Story:
    def __init__(self, main_agent: str | None, run_ids: set[str]) -> None:
        self.main_agent, self.run_ids = main_agent, run_ids
        self.messages: list[Json] = []
        self.said: Counter[Hashable] = Counter()
        self.calls: list[_Call] = []
        self.known: defaultdict[Hashable, list[_Call]] = defaultdict(list)
        self.not_yet: defaultdict[Hashable, deque[_Call]] = defaultdict(deque)
        self.running: dict[int, _Call] = {}

    def add_model_call(self, step: ModelCall) -> None:
        self._add_history(step)
        for message in Trace({"messages": step.exchange.received}).messages:
            if message.role == "tool":
                self._add_hosted_result(message.raw, step)
                continue
            self.said[fingerprint(message.raw)] += 1
            calls = [call.raw for call in message.calls if not self._was_requested(call.raw)]
            if calls or message.raw["content"] or "reasoning" in message.raw:
                added = self._add(build.without(message.raw, "tool_calls"), step, step.end)
                for call in calls:
                    self._add_call(call, added).requested = True

    def _add_hosted_result(self, result: Json, step: ModelCall) -> None:
        """A reply can hold the result of a tool that the provider ran, which later history then repeats."""
        asked = self.known["id", result.get("tool_call_id")]
        if asked and not asked[-1].result:
            self._answer(asked[-1], result, step, step.end)
        else:
            self._add(result, step, step.end)

    def _was_requested(self, call: Json) -> bool:
        """Whether the run was logged before the reply that asked for it, or two tracers logged that reply."""
        keys = call_keys(call)[:-1]
        # Without content capture, a run has only its name.
        bare = call_keys(build.call(call["function"]["name"], None))[0]
        if earlier := self._take("requested", keys[:1] if call.get("id") in self.run_ids else [*keys, bare]):
            self.known[keys[0]].append(earlier)
            return True
        twins = self.known[keys[0]][-1:] if call.get("id") else []
        return any(not twin.result and call_keys(twin.raw) == call_keys(call) for twin in twins)

    def _add_history(self, step: ModelCall) -> None:
        opening, sent = not self.messages, Trace({"messages": step.exchange.sent}).messages
        seen: Counter[Hashable] = Counter()
        found: dict[Any, _Call] = {}
        # What stands before the user's last word was an earlier turn's work, unless this trace saw it happen.
        last_word = max((message.step for message in sent if message.role == "user"), default=0)
        for message in sent:
            if message.role == "tool":
                by_id = self.known["id", message.raw.get("tool_call_id")]
                if call := found.get(message.answers) or (by_id[-1] if by_id else None):
                    self._answer(call, message.raw, step, step.start)
                    continue
            new = []
            for each in message.calls:
                if call := self._recall(each.raw, seen):
                    found[each] = call
                else:
                    new.append(each)
            key = fingerprint(message.raw)
            seen[key] += 1
            # A request that leans on a stored conversation holds only what is new, even if it was said before.
            alone = len(sent) == 1 and not opening and fingerprint(self.messages[-1]) != key
            if new or (message.raw["content"] and (seen[key] > self.said[key] or alone)):
                self.said[key] += 1
                added = self._add(build.without(message.raw, "tool_calls"), step, step.start)
                if step.is_delegated and message.role == "user":
                    added.setdefault("written_by", Author.AGENT.value)
                for each in new:
                    found[each] = self._add_call(each.raw, added)
                    found[each].inherited = opening or message.step < last_word

    def _recall(self, call: Json, seen: Counter[Hashable]) -> _Call | None:
        """The call that this one in a history repeats. Its second mention there is the second such call."""
        keys = call_keys(call)
        seen.update(keys)
        for key in keys[:-1]:
            if len(self.known[key]) >= seen[key]:
                found = self.known[key][seen[key] - 1]
                found.requested |= found.ran
                return found
        # A run whose request was not recorded may have had its arguments rewritten.
        if run := self._take("requested", keys[-1:]):
            self.known[keys[0]].append(run)
        return run

    def start_run(self, run: ToolRun) -> None:
        raw = build.call(run.name, run.arguments, run.call_id)
        # Tracers rewrite arguments and make up ids, so in the end the name must do.
        call = self._take("ran", [*call_keys(raw), *loose_keys(raw)]) or self._answered_already(raw)
        if not call:
            call = self._add_call(raw, self._add(build.message("assistant", None), run, run.start))
        call.ran = True
        self.running[id(run)] = call

    def _answered_already(self, run: Json) -> _Call | None:
        """With clocks that differ, or no times, a run comes after the history that holds its result."""
        for key in call_keys(run)[: -1 if run["function"]["arguments"] else None]:
            while waiting := self.not_yet["answered", key]:
                if not (call := waiting.popleft()).ran:
                    return call
        return None

    def end_run(self, run: ToolRun) -> None:
        output = run.error if run.output in (None, "") and isinstance(run.error, str) else run.output
        self._answer(self.running[id(run)], build.result(output, is_error=run.error), run, run.end)

    def _take(self, flag: str, keys: list[Hashable]) -> _Call | None:
        """The earliest call that fits and does not have the flag yet, which it now gets."""
        for key in keys:
            waiting = self.not_yet[flag, key]
            while waiting:
                call = waiting.popleft()
                if not getattr(call, flag) and (call.ran if flag == "requested" else not call.result):
                    setattr(call, flag, True)
                    return call
        return None

    def _add_call(self, raw: Json, message: Json) -> _Call:
        call = _Call({"id": f"call_{len(self.calls) + 1}"} | raw, message)
        self.calls.append(call)
        message.setdefault("tool_calls", []).append(call.raw)
        for key in call_keys(raw):
            self.known[key].append(call)
            self.not_yet["requested", key].append(call)
        # A call that some run names by its id is left to that run.
        keys = [*call_keys(raw), *loose_keys(raw)]
        for key in keys[:1] if raw.get("id") in self.run_ids else keys:
            self.not_yet["ran", key].append(call)
        return call

    def _answer(self, call: _Call, result: Json, step: Step, time: float) -> None:
        if not call.result:
            call.result = self._add(result | {"tool_call_id": call.raw["id"]}, step, time)
            for key in () if call.ran or call.inherited else call_keys(call.raw):
                self.not_yet["answered", key].append(call)
        elif call.result["content"] is None:
            call.result["content"] = result["content"]
        call.result |= build.only(result, "is_error")

    def _add(self, message: Json, step: Step, time: float) -> Json:
        agent = None if step.agent == self.main_agent else step.agent
        self.messages.append(message | build.filled(timestamp=build.moment(time), agent=agent))
        return self.messages[-1]

    def set_inherited_calls_aside(self, skipped: Skipped) -> None:
        aside = {id(call.raw) for call in self.calls if call.inherited and not call.ran}
        for message in self.messages:
            for raw in message.pop("tool_calls", []):
                message.setdefault("earlier_calls" if id(raw) in aside else "tool_calls", []).append(raw)
        if aside:
            skipped["calls of earlier traces, repeated as history"] += len(aside)
