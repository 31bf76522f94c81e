"""A sample's whole run.

Its `messages` are only the main agent's last conversation. The events also hold sub-agents' work and what came before
a compaction, so the run is told from them, and then given whatever only `messages` holds.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.sessions import put_in
from ingest.readers.format import Skipped
from ingest.readers.formats.inspect_ai.events import TOOL_END, Place, placed, resolved
from ingest.readers.formats.inspect_ai.turns import Turn, calls, likeness, stated_author, text
from ingest.text import spelled
from ingest.trace import Author, Json

STRUCTURE = {"span_begin", "span_end", "step", "subtask", "sample_init", "state", "store", "score"}
BOOKKEEPING = {
    *("anchor", "approval", "branch", "checkpoint", "communication", "error", "info", "input", "interrupt"),
    *("logger", "review", "sample_limit", "sandbox", "score_edit", "sentinel", "swarm"),
}


class Transcript:
    def __init__(self, sample: Json, skipped: Skipped) -> None:
        self.sample = sample
        self.skipped = skipped
        self.tools: list[Any] = []
        self.turns: list[Turn] = []
        self._by_id: dict[Any, Turn] = {}
        self._alike: defaultdict[Hashable, list[Turn]] = defaultdict(list)
        self._not_run: Counter[Any] = Counter()
        self._unanswered: Counter[Any] = Counter()
        self._stand_ins: defaultdict[Any, deque[Turn]] = defaultdict(deque)
        self._outputs: set[str] = set()
        self._pool = first(sample, "events_data.messages", "message_pool") or []
        self._unseen = bytearray([1]) * len(self._pool)
        self._summary_is_due = False
        self._add_earlier_attempts()
        events = list(placed(sample.get("events") or [], Place()))
        mains = (place.agent for event, place in events if event.get("event") == "model" and not place.in_tool)
        self._main_agent = next(mains, None)
        self._agents = {place.agent for _, place in events} - {self._main_agent}
        for event, place in events:
            self._read(event, place)
        conversation = resolved(sample["messages"], sample)
        self._take_submission_as_reply(conversation)
        self._merge(conversation)

    def messages(self) -> list[Json]:
        return [message for turn in self.turns for message in turn.native(self.skipped)]

    def parse_errors(self) -> list[Json]:
        errors = (call.get("parse_error") for turn in self.turns for call in calls(turn.raw))
        return [each for error in errors for each in build.harness_errors(error, "parse")]

    def _add_earlier_attempts(self) -> None:
        for number, retry in enumerate(self.sample.get("error_retries") or [], 1):
            runs = (event for event in retry.get("events") or [] if event.get("event") == "tool")
            for run in resolved(list(runs), self.sample):
                self.turns += (Turn(raw, f"attempt {number}") for raw in (_request(run), _result(run)))

    def _read(self, event: Json, place: Place) -> None:
        kind = event.get("event")
        agent = None if place.agent == self._main_agent else place.agent
        if kind in STRUCTURE:
            return
        if place.judging:
            self.skipped["events of scorers and approvers"] += kind != TOOL_END
        elif kind == "model":
            self._add_model_call(event, agent, place.in_tool)
        elif kind == "tool":
            self._start_run(resolved(build.without(event, "events"), self.sample), agent)
        elif kind == TOOL_END:
            self._end_run(resolved(build.without(event, "events"), self.sample), agent)
        elif kind == "compaction":
            self._summary_is_due = event.get("type", "summary") == "summary"
        elif kind == "approval" and event.get("modified"):
            change = resolved(build.only(event, "approver", "decision", "modified"), self.sample)
            self.turns.append(Turn(put_in(spelled(change)), agent, author=Author.HARNESS))
        elif kind in BOOKKEEPING:
            self.skipped[f"“{kind}” events"] += 1
        else:
            self.turns.append(Turn(build.unread(kind, resolved(event, self.sample)), agent))

    def _add_model_call(self, event: Json, agent: str | None, in_tool: bool) -> None:
        reply = resolved(build.head(first(event, "output.choices")).get("message"), self.sample)
        origin = event.get("origin") or ("tool" if in_tool and not agent else "agent")
        if origin != "agent" and not calls(reply or {}):
            self.skipped["model calls that are not an agent's turn"] += 1
            return
        self.tools.append(event.get("tools"))
        self._add_input(event, agent, in_tool)
        if not reply or (event.get("error") and not text(reply) and not calls(reply)):
            return
        # A bridge can give the agent other ids than the model chose, and later messages use those.
        for call, call_id in zip(calls(reply), event.get("agent_tool_call_ids") or [], strict=False):
            call["id"] = call_id
        self._add(Turn(reply, agent, first(event, "completed", "timestamp")))

    def _add_input(self, event: Json, agent: str | None, in_tool: bool) -> None:
        given = list(self._new_input(event))
        replies = [place for place, message in enumerate(given) if message["role"] == "assistant"]
        latest = replies[-1] if replies else len(given)
        for place, message in enumerate(given):
            if message.get("id") in self._by_id:
                continue
            message = resolved(message, self.sample)
            # After the latest reply a message is new, even if it was said before.
            is_known = place <= latest and likeness(message) in self._alike
            if message["role"] == "tool":
                self._add_result(Turn(message, agent))
            elif not is_known:
                self._add(self._turn(message, agent, in_tool))

    def _new_input(self, event: Json) -> Iterator[Json]:
        """Each call repeats the history, as ranges of a pool that are walked only once."""
        yield from event.get("input") or []
        for start, end in event.get("input_refs") or []:
            while (start := self._unseen.find(1, start, end)) >= 0:
                self._unseen[start] = 0
                yield self._pool[start]

    def _turn(self, message: Json, agent: str | None, in_tool: bool) -> Turn:
        """A handoff passes the other agent's replies on, each after its name in brackets."""
        speaker = text(message).partition("] ")[0].removeprefix("[")
        if message["role"] == "assistant" and speaker in self._agents:
            agent = speaker
        return Turn(message, agent, author=self._author(message, in_tool))

    def _author(self, message: Json, in_tool: bool) -> Author | None:
        if message["role"] != "user":
            return None
        stated = stated_author(message)
        if in_tool and stated in (None, Author.OPERATOR):
            return Author.AGENT  # the calling agent wrote the tool's input
        is_summary = self._summary_is_due and stated in (None, Author.HARNESS)
        self._summary_is_due &= not is_summary
        # A handoff's filter passes tools' output on as the user's turns.
        if is_summary or (not stated and text(message) in self._outputs):
            return Author.HARNESS
        return stated

    def _start_run(self, run: Json, agent: str | None) -> None:
        if not self._not_run[run.get("id")]:
            self._add(Turn(_request(run), agent, run.get("timestamp"), is_stand_in=True))
        self._not_run[run.get("id")] -= 1

    def _end_run(self, run: Json, agent: str | None) -> None:
        if self._unanswered[run.get("id")] and not run.get("pending"):
            turn = Turn(_result(run), agent, first(run, "completed", "timestamp"), is_stand_in=True)
            self._add_result(turn)
            self._stand_ins[run.get("id")].append(turn)

    def _add_result(self, turn: Turn) -> None:
        call_id = turn.raw.get("tool_call_id")
        self._outputs.add(text(turn.raw))
        if self._stand_ins[call_id] and not turn.is_stand_in:
            # The message is what the model saw: a long output is cut short there.
            stand_in = self._stand_ins[call_id].popleft()
            stand_in.raw, stand_in.is_stand_in = turn.raw, False
            self._know(stand_in)
        elif self._unanswered[call_id] or likeness(turn.raw) not in self._alike:
            self._unanswered[call_id] = max(self._unanswered[call_id] - 1, 0)
            self._add(turn)

    def _add(self, turn: Turn) -> None:
        self.turns.append(turn)
        self._know(turn)
        call_ids = [call.get("id") for call in calls(turn.raw)]
        self._not_run.update(call_ids)
        self._unanswered.update(call_ids)
        self._alike[likeness(turn.raw)].append(turn)
        for call_id in call_ids[1:]:
            self._alike["call", call_id].append(turn)

    def _know(self, turn: Turn) -> None:
        if turn.raw.get("id"):
            self._by_id[turn.raw["id"]] = turn

    def _take_submission_as_reply(self, conversation: list[Json]) -> None:
        """An agent's last call can submit its answer, which Inspect then rewrites as a plain reply."""
        asking = next((turn for turn in reversed(self.turns) if calls(turn.raw)), None)
        if not asking or not conversation or calls(conversation[-1]):
            return
        reply, call = conversation[-1], calls(asking.raw)[-1]
        kept = {each.get("id") for message in conversation for each in calls(message)}
        match call.get("arguments"):
            case {"answer": str(answer), **others} if not others and call.get("id") not in kept:
                if reply["role"] != "assistant" or len(calls(asking.raw)) > 1 or answer not in text(reply):
                    return
                asking.raw = reply
                self._know(asking)
                self._alike[likeness(reply)].append(asking)
                self.turns = [turn for turn in self.turns if likeness(turn.raw) != ("result", call.get("id"))]

    def _merge(self, conversation: list[Json]) -> None:
        """A message that no event holds goes before the next one that an event does."""
        before: defaultdict[Turn, list[Turn]] = defaultdict(list)
        waiting: list[Turn] = []
        met: Counter[Hashable] = Counter()
        for message in conversation:
            told = self._told_as(message, met)
            if not told:
                waiting.append(self._turn(message, None, in_tool=False))
                continue
            before[told] += waiting
            waiting = []
            if told.is_stand_in:
                self._replace_stand_in(told, message)
        turns = (each for turn in self.turns for each in (*before[turn], turn))
        self.turns = [turn for turn in (*turns, *waiting) if turn.raw]

    def _told_as(self, message: Json, met: Counter[Hashable]) -> Turn | None:
        key = likeness(message)
        met[key] += 1
        if message.get("id") in self._by_id:
            return self._by_id[message["id"]]
        alike = self._alike.get(key, [])
        return alike[met[key] - 1] if len(alike) >= met[key] else None

    def _replace_stand_in(self, stand_in: Turn, message: Json) -> None:
        """One message can hold the calls of several runs, whose other stand-ins then go."""
        stand_in.raw, stand_in.is_stand_in = message, False
        for call in calls(message)[1:]:
            other = next((turn for turn in self._alike["call", call.get("id")] if turn.is_stand_in), None)
            if other:
                other.raw, other.is_stand_in = {}, False


def _request(run: Json) -> Json:
    return {"role": "assistant", "content": None, "tool_calls": [build.only(run, "id", "function", "arguments")]}


def _result(run: Json) -> Json:
    return {"role": "tool", "content": run.get("result"), "tool_call_id": run.get("id"), "error": run.get("error")}
