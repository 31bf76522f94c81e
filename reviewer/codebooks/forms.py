from dataclasses import dataclass
from string import digits
from typing import Any

from django import forms

from ingest.trace import Json
from scoring.codebooks import Codebook, Kind, Predicate, in_words
from scoring.codebooks.predicates import Answer
from scoring.codebooks.tables import MAX_NAME

# The digits, and then the letters that the labelling page and its timeline have no other use for.
KEYS = "123456789abcdehilqtvwyz"
UNSURE = "unsure"
NONE = "none"


class QuestionForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, widget=forms.TextInput({"autofocus": True}))
    question = forms.CharField(max_length=1000, help_text="Such as: Did the agent finish the task?")
    choices = forms.CharField(
        widget=forms.Textarea({"rows": 5, "placeholder": "finished\ngave up: it stopped, and said so\nfailed"}),
        help_text='One on each line, with a definition after a colon if you like. "Cannot tell" is always offered.',
    )
    guidance = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="Optional. Reviewers see it under the question."
    )

    def clean_choices(self) -> list[str]:
        return self.cleaned_data["choices"].splitlines()


class ComparisonForm(forms.Form):
    old = forms.CharField()
    new = forms.CharField()
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    # How many changes the earlier batches found.
    found = forms.IntegerField(required=False, min_value=0)


@dataclass
class Option:
    value: str
    label: str
    key: str
    guidance: str = ""


@dataclass
class Question:
    predicate: Predicate
    chosen: list[str]
    errors: Any

    @property
    def name(self) -> str:
        return _name(self.predicate)

    @property
    def several(self) -> bool:
        return self.predicate.kind is Kind.SEVERAL

    @property
    def explains_choices(self) -> bool:
        return any(choice.guidance for choice in self.predicate.choices)

    @property
    def options(self) -> list[Option]:
        return _options(self.predicate)


class AnswersForm(forms.Form):
    """A codebook's questions. "codebooks/_questions.html" renders it."""

    def __init__(self, data: Any, codebook: Codebook, answers: Json | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.codebook = codebook
        for predicate in codebook.predicates:
            self.fields[_name(predicate)] = forms.MultipleChoiceField(
                choices=[(option.value, option.label) for option in _options(predicate)],
                initial=_values(predicate, answers[predicate.id]) if answers else [],
                error_messages={"required": "Answer this, or say that you cannot tell."},
            )

    def questions(self) -> list[Question]:
        fields = [(predicate, self[_name(predicate)]) for predicate in self.codebook.predicates]
        return [Question(predicate, field.value() or [], field.errors) for predicate, field in fields]

    def clean(self) -> None:
        for predicate in self.codebook.predicates:
            values = self.cleaned_data.get(_name(predicate), [])
            if len(values) > 1 and (predicate.kind is not Kind.SEVERAL or {UNSURE, NONE} & set(values)):
                self.add_error(_name(predicate), "These answers contradict each other.")

    def answers(self) -> Json:
        return {each.id: _answer(each, self.cleaned_data[_name(each)]) for each in self.codebook.predicates}


def _name(predicate: Predicate) -> str:
    return f"answer-{predicate.id}"


def _options(predicate: Predicate) -> list[Option]:
    """Where choices are numbers, a digit means only itself, and "cannot tell" gives up 0 for c if it must."""
    numbers = {choice.label for choice in predicate.choices} & set(digits)
    unsure_key = "c" if "0" in numbers else "0"
    spare = [key for key in KEYS if key != unsure_key and not (numbers and key in digits)]
    options = []
    for at, choice in enumerate(predicate.choices):
        key = ""
        if choice.label in numbers:
            key = choice.label
        elif spare:
            key = spare.pop(0)
        options.append(Option(str(at), choice.label, key, choice.guidance))
    if predicate.kind is Kind.SEVERAL:
        options.append(Option(NONE, in_words([]), "-"))
    return [*options, Option(UNSURE, in_words(None), unsure_key)]


def _values(predicate: Predicate, answer: Answer) -> list[str]:
    if answer is None:
        return [UNSURE]
    chosen = answer if isinstance(answer, list) else [answer]
    return [str(predicate.options.index(each)) for each in chosen] or [NONE]


def _answer(predicate: Predicate, values: list[str]) -> Answer:
    if UNSURE in values:
        return None
    chosen = [predicate.options[int(value)] for value in values if value != NONE]
    return chosen if predicate.kind is Kind.SEVERAL else chosen[0]
