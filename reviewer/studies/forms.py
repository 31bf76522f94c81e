from typing import Any

from django import forms

from ingest.models import Project
from ingest.trace import Json
from reviewer.codebooks.actions import choices
from reviewer.codebooks.answers import AnswersForm
from reviewer.models import Study
from reviewer.studies.actions.labelling import LONGEST_NOTE
from reviewer.studies.draw import LARGEST_SEED, MOST_PRACTICE, MOST_SEATS, Design, Method


class Paths(forms.MultipleChoiceField):
    """Any of the hidden paths that a draw finds, which are not known until it is made."""

    def valid_value(self, value: str) -> bool:
        return True


class StudyForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="Reviewers see it, so keep it neutral.")
    codebook = forms.ChoiceField(help_text="Its questions and rules are locked when the study starts.")
    override = forms.BooleanField(required=False, label="Lock it all the same, and say so in the report")
    unit = forms.ChoiceField(
        choices=Study.Unit,
        initial=Study.Unit.REQUEST,
        widget=forms.RadioSelect({"class": "segmented"}),
        label="One item for",
        help_text="Replays of one request are one observation, so label them once.",
    )
    method = forms.ChoiceField(
        choices=Method, initial=Method.ALL, widget=forms.RadioSelect({"class": "segmented"}), label="Label"
    )
    size = forms.IntegerField(min_value=1, initial=100, required=False, label="Sample size")
    stratify_by = forms.CharField(
        max_length=200, initial="risk", required=False, widget=forms.TextInput({"list": "strata"})
    )
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED)
    unflagged = forms.IntegerField(
        min_value=0,
        initial=0,
        required=False,
        label="Unflagged traces to add",
        help_text="Drawn at random from those that the filter leaves out, to measure what the detectors miss.",
    )
    reviewers = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple({"class": "segmented"}), label="Pool")
    seats = forms.IntegerField(min_value=1, max_value=MOST_SEATS, initial=2, label="Labels per item")
    practice = forms.IntegerField(
        min_value=0, max_value=MOST_PRACTICE, initial=0, required=False, label="Practice items"
    )
    mask = Paths(required=False)
    # The paths that the lead has been warned about.
    warned = Paths(required=False)

    def __init__(self, data: Any, project: Project, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        fields: Any = self.fields
        fields["codebook"].choices = choices(project)
        names = project.members.order_by("user__username").values_list("user__username", flat=True)
        fields["reviewers"].choices = [(name, name) for name in names]

    def design(self, query: str) -> Design:
        """The page sends every field, even those that the chosen method hides."""
        method = self.cleaned_data["method"]
        unused = {"warned", *{"all": ("size", "stratify_by"), "random": ("stratify_by",)}.get(method, ())}
        given = {name: value for name, value in self.cleaned_data.items() if name not in unused and value is not None}
        return Design(**given, filter=query)


class LabelForm(AnswersForm):
    note = forms.CharField(required=False, max_length=LONGEST_NOTE)
    cited_steps = forms.RegexField(r"^[0-9]{1,9}( [0-9]{1,9})*$", required=False, strip=True)

    def label(self) -> Json:
        steps = [int(step) for step in self.cleaned_data["cited_steps"].split()]
        return {"answers": self.answers(), "note": self.cleaned_data["note"], "cited_steps": steps}
