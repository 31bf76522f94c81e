"""Whether a number could have come from the numbers that the agent had seen."""

import re
from bisect import bisect_left
from itertools import accumulate, combinations_with_replacement

from ingest.trace import Trace
from scoring.detectors.context import per_trace
from scoring.detectors.context.history import sources, turns

# Arithmetic is tried on this many of the latest numbers. More would explain any value by chance.
RECENT = 16
NUMBER = re.compile(r"(?<![\w.])\d{1,12}+(?:,\d{3})*+(?:\.\d{1,9})?")
SPELLED = re.compile(
    r"(?i)\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|"
    r"hundred|thousand|million|dozen|half|double|twice|couple|pair)\b"
)
SCALES = (1, 100, 1000, 1_000_000, 0.01, 0.001)


class NumbersTold:
    def __init__(self, trace: Trace) -> None:
        self.steps: list[int] = []
        self.values: list[float] = []
        self.first: dict[float, int] = {}
        spelled = (turn.step for turn in turns(trace) if SPELLED.search(turn.text))
        self.spelled_at = next(spelled, len(trace.messages))
        for message in sources(trace):
            values = [float(number.replace(",", "")) for number in NUMBER.findall(message.text)]
            self.values += values
            self.steps += [message.step] * len(values)
            for value in values:
                self.first.setdefault(value, message.step)

    def account_for(self, value: float, step: int) -> bool:
        """As it stands, in another unit, or by one step of arithmetic. A number in words could be any."""
        value = abs(value)
        if value <= 1 or self.spelled_at < step or any(self._saw(round(value * scale, 6), step) for scale in SCALES):
            return True
        end = bisect_left(self.steps, step)
        recent = self.values[max(end - RECENT, 0) : end]
        results = [total for start in range(len(recent)) for total in accumulate(recent[start:])]
        for small, large in combinations_with_replacement(sorted(recent), 2):
            share = small * large / 100
            results += [
                small + large,
                large - small,
                small * large,
                large / (small or 1),
                share,
                large - share,
                large + share,
            ]
        return any(abs(result - value) < 0.011 for result in results)

    def _saw(self, key: float, step: int) -> bool:
        return self.first.get(key, step) < step


@per_trace
def numbers_told(trace: Trace) -> NumbersTold:
    return NumbersTold(trace)
