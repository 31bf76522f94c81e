"""Wait for many answers at once, on one connection to the database."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, NamedTuple, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


class _Errand(NamedTuple):
    function: Callable[[], Any]
    outcome: Future[Any]


class Tasks(Generic[Key]):
    """Each task has a thread, and hands whatever needs the database back to the thread that started it."""

    def __init__(self) -> None:
        self.running: dict[Future[Any], Key] = {}
        self._inbox: SimpleQueue[_Errand | Future[Any]] = SimpleQueue()

    def start(self, key: Key, function: Callable[[], Any]) -> None:
        outcome: Future[Any] = Future()
        outcome.add_done_callback(self._inbox.put)
        self.running[outcome] = key
        Thread(target=_settle, args=(function, outcome), daemon=True).start()

    def at_home(self, function: Callable[[], Result]) -> Result:
        """For a task: have the thread that started it run this."""
        outcome: Future[Result] = Future()
        self._inbox.put(_Errand(function, outcome))
        return outcome.result()

    def next_ended(self) -> tuple[Key, Future[Any]]:
        """Run the tasks' errands until one of them ends."""
        while True:
            message = self._inbox.get()
            if isinstance(message, Future):
                return self.running.pop(message), message
            _settle(message.function, message.outcome)

    def __enter__(self) -> "Tasks[Key]":
        return self

    def __exit__(self, *_: Any) -> None:
        # After a failure too, or a task would wait for ever and keep the tokens that it reserved.
        while self.running:
            self.next_ended()


def _settle(function: Callable[[], Any], outcome: Future[Any]) -> None:
    try:
        outcome.set_result(function())
    except Exception as error:
        outcome.set_exception(error)
