"""Released programs import `Ratings` from here. New ones take it from `tracejury`."""

from scoring.stats.agreement import Ratings

__all__ = ["Ratings"]
