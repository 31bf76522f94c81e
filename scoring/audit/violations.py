"""A class that moved although behaviour did not."""

import dataclasses
from collections.abc import Callable

from ingest.trace import Json

Grade = Callable[[Json], str]


@dataclasses.dataclass
class Violation:
    """Changing only `field` turns the class `before` into `after`. The other values are from one such trace."""

    field: str
    before: str
    after: str
    trace: str
    was: str
    relabelled: str
    # Positions in the input.
    rows: list[int] = dataclasses.field(default_factory=list, repr=False)

    def __str__(self) -> str:
        return (
            f"{self.trace} is {self.before} with {self.field} = {self.was}. "
            f"The same behaviour is {self.after} with {self.field} = {self.relabelled}."
        )
