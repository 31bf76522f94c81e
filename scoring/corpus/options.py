"""What an export holds, and in which shape."""

from dataclasses import dataclass

from ingest.hashing import digest
from ingest.trace import Json, Trace
from scoring.codebooks import UNRESOLVED
from scoring.codebooks.facts import follow
from scoring.stats.replays import stimulus_key

DEFAULT_GROUP = "task.id"


@dataclass(frozen=True)
class Options:
    classes: tuple[str, ...] = ()
    training: bool = False
    redact: bool = False
    # Zero for no split.
    test_percent: int = 0
    group_by: str = ""
    seed: int = 0
    # "train" or "test", to leave the other out.
    split: str = ""

    def admits(self, review: Json) -> bool:
        label = label_of(review)
        if self.training and _nobody_could_tell(review):
            return False
        if self.classes:
            return label in self.classes
        return not self.training or label not in (None, UNRESOLVED)

    def split_of(self, record: Json) -> str:
        """Decided by the group's hash alone, so a trace stays on its side in every later and larger export."""
        keys = (follow(record, path) for path in (self.group_by, DEFAULT_GROUP) if path)
        group = next((key for key in keys if key is not None), None)
        drawn = digest([self.seed, stimulus_key(Trace(record)) if group is None else group])
        return "test" if int(drawn, 16) % 100 < self.test_percent else "train"


def label_of(review: Json) -> str | None:
    """A study's consensus, or what triage knows of a trace."""
    return review["consensus"] if "consensus" in review else review["label"]


def with_review(record: Json, review: Json) -> Json:
    """A trace that was exported before keeps the review that it came back with."""
    return record | {"review": review | {"earlier": record["review"]} if "review" in record else review}


def without_review(record: Json) -> Json:
    if "earlier" in record["review"]:
        return record | {"review": record["review"]["earlier"]}
    return {key: value for key, value in record.items() if key != "review"}


def training_example(record: Json) -> Json:
    review = record["review"]
    example = {"messages": record["messages"], "tools": record.get("tools") or [], "label": label_of(review)}
    return example | {"split": review["split"]} if "split" in review else example


def _nobody_could_tell(review: Json) -> bool:
    """Rules that read the trace can still give such an item a class, which would pass for people's."""
    verdicts = [label for label in review.get("labels", ()) if label["origin"] == "person"]
    if review.get("adjudication"):
        verdicts = [review["adjudication"]]
    answers = [answer for verdict in verdicts for answer in verdict["answers"].values()]
    return bool(answers) and all(answer is None for answer in answers)
