from typing import Any

from django import forms

from ingest.trace import Json
from reviewer.codebooks.forms import AnswersForm
from reviewer.traces.tables import KEY_ROLES, TableForm
from scoring.codebooks import Codebook, in_words
from scoring.results.record import ItemResult

LONGEST_REASON = 10_000


class AdjudicationForm(AnswersForm):
    """It starts from the last adjudication, or else from the answers that every reviewer gave."""

    reason = forms.CharField(max_length=LONGEST_REASON, error_messages={"required": "Give a reason."})
    seen = forms.IntegerField(min_value=0, required=False)

    def __init__(self, data: Any, codebook: Codebook, result: ItemResult) -> None:
        self.labels = [label for _, label in sorted(result.people.items())]
        start = result.adjudication or next(iter(self.labels), {})
        super().__init__(data, codebook, start.get("answers"))
        self.disputed = []
        for question in self.questions():
            given = [in_words(label["answers"][question.predicate.id]) for label in self.labels]
            if len(set(given)) > 1:
                self.disputed.append((question.predicate.question, given))
                if not result.adjudication:
                    self[question.name].initial = []

    def offers(self) -> list[Json]:
        """Each reviewer's label, with the controls that a key ticks to adopt it."""
        return [label | {"controls": self._controls(label["answers"])} for label in self.labels]

    def _controls(self, answers: Json) -> str:
        questions = AnswersForm(None, self.codebook, answers).questions()
        return " ".join(f"{question.name}={value}" for question in questions for value in question.chosen)


class ImportForm(TableForm):
    roles = KEY_ROLES | {"label": "Label", "rater": "Labeller", "note": "Note"}

    file = forms.FileField(
        label="File of labels",
        help_text="CSV or JSON Lines with the trace's id, and a label or an answer to each question. "
        "Add a model column where ids repeat. An export of another study works too.",
    )
    rater = forms.CharField(
        required=False,
        max_length=150,
        label="Source",
        help_text="For rows with no labeller. By default, the file's name.",
    )
