"""Which of a study's items a row names. An id is judged among all the project's traces, not only the study's."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import Q

from ingest.matching import MAIN_KEYS, Index, Names, listed
from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.trace import Trace
from reviewer.models import Study
from reviewer.traces.tables import named_traces
from scoring.stats.replays import behaviour_key, request_keys


class NoItem(Exception):
    """The message says why the row names no single item."""


class Match(NamedTuple):
    item: int
    by_replay: bool


class ItemFinder:
    def __init__(self, study: Study, keys: Collection[str]) -> None:
        self.items = study.items.filter(practice=False)
        self.traces = StoredTrace.objects.filter(project_id=study.project_id)
        self.own = self._own_traces()
        self.replays = self._replays() if study.unit == Study.Unit.REQUEST else {}
        self.index = Index(self._candidates(keys))
        self._matches: dict[tuple[tuple[str, str], ...], dict[int | None, bool]] = {}

    def find(self, names: Names, item: str) -> Match:
        if item and "id" not in names and "task" not in names:
            names = {"item": item} | names
        if names.keys().isdisjoint(MAIN_KEYS):
            raise NoItem("The row has no id.")
        matches = self._matches_of(names)
        # Item numbers may be another study's, so beside an id they only choose among the traces that share it.
        if item.isascii() and item.isdigit() and len(item) < 20 and int(item) in matches:
            return Match(int(item), matches[int(item)])
        if not any(matches):
            raise NoItem(f"No item of this study has this {listed(names)}.")
        if len(matches) > 1:
            more = "a trial or item column" if "model" in names else "a model, trial or item column"
            raise NoItem(f"Several traces of the project have this {listed(names)}. Add {more}.")
        [(only, by_replay)] = matches.items()
        return Match(only or 0, by_replay)

    def _matches_of(self, names: Names) -> dict[int | None, bool]:
        """Each item that the names reach, and whether only through a replay. None stands for any other trace."""
        key = tuple(names.items())
        if key not in self._matches:
            traces = self.index.find(names)
            matches: dict[int | None, bool] = {self.replays.get(pk): True for pk in traces if pk not in self.own}
            self._matches[key] = matches | {self.own[pk]: False for pk in traces if pk in self.own}
        return self._matches[key]

    def _candidates(self, keys: Collection[str]) -> Iterator[tuple[Names, int]]:
        traces = self.traces.filter(Q(current=True) | Q(pk__in=self.items.values("trace")))
        for names, pk in named_traces(traces, keys):
            if pk in self.own:
                names["item"] = str(self.own[pk])
            yield names, pk

    def _own_traces(self) -> dict[int, int]:
        """The item of each trace that the study froze, and of that trace's current revision."""
        by_run = dict(self.items.filter(trace__current=False).values_list("trace__run", "pk"))
        revisions = self.traces.filter(current=True).exclude(run="").values_list("pk", "run")
        revised = {pk: by_run[run] for pk, run in revisions if run in by_run}
        return revised | dict(self.items.values_list("trace", "pk"))

    def _replays(self) -> dict[int, int]:
        """The item that stands for each other trace: one with the same request, that did the same."""
        replayed = self.items.filter(rows__gt=1)
        related = self.traces.filter(Q(current=True) | Q(pk__in=replayed.values("trace")))
        related = related.filter(family__in=replayed.values("family")).order_by("pk")
        behaviours = {}

        def read() -> Iterator[Trace]:
            for pk, trace in load_many(list(related.values_list("pk", flat=True))):
                behaviours[pk] = behaviour_key(trace)
                yield trace

        alike = defaultdict(list)
        for request, (pk, behaviour) in zip(request_keys(read()), behaviours.items(), strict=True):
            alike[request, behaviour].append(pk)
        replays: dict[int, int] = {}
        for group in alike.values():
            items = {self.own[pk] for pk in group if pk in self.own}
            if len(items) == 1:
                replays |= dict.fromkeys(group, items.pop())
        return replays
