from typing import Any

from django import forms

from ingest.models import Project
from ingest.trace import Json
from reviewer.codebooks.actions import choices
from reviewer.codebooks.forms import AnswersForm
from reviewer.models import Study
from reviewer.studies.actions.labelling import LONGEST_NOTE
from reviewer.studies.design import RULES, Design, Method

LIMITS = ("max_length", "min_value", "max_value", "choices")


class Paths(forms.MultipleChoiceField):
    """Any of the hidden paths that a draw finds, which are not known until it is made."""

    def valid_value(self, value: str) -> bool:
        return True


def _control(name: str, **looks: Any) -> forms.Field:
    """The form's field for one of `Design`'s. Django and REST framework name fields and limits alike."""
    rule = RULES[name]
    kind = getattr(forms, type(rule).__name__)
    limits = {limit: getattr(rule, limit) for limit in LIMITS if hasattr(rule, limit)}
    return kind(**limits, **looks)


class StudyForm(forms.Form):
    """How the page words and shows a `Design`, and what it offers from the project."""

    name = _control("name", help_text="Reviewers see it, so keep it neutral.")
    codebook = forms.ChoiceField(
        help_text="The questions that reviewers answer, and rules that give a class. It is locked at the start."
    )
    override = _control("override", required=False, label="Lock it all the same, and say so in the report")
    unit = _control(
        "unit",
        initial=Study.Unit.REQUEST,
        widget=forms.RadioSelect({"class": "segmented"}),
        label="One item for",
        help_text="Runs of one model on exactly the same input are one observation, so label them once.",
    )
    method = _control("method", initial=Design.method, widget=forms.RadioSelect({"class": "segmented"}), label="Label")
    size = _control("size", initial=100, required=False, label="Sample size")
    stratify_by = _control(
        "stratify_by", initial="risk", required=False, widget=forms.TextInput({"list": "strata"}), label="Group by"
    )
    seed = _control("seed")
    unflagged = _control(
        "unflagged",
        initial=Design.unflagged,
        required=False,
        label="Unflagged traces to add",
        help_text="Drawn at random from those that the filter leaves out, to measure what the detectors miss.",
    )
    reviewers = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple({"class": "segmented"}), label="Reviewers"
    )
    seats = _control("seats", initial=Design.seats, label="Labels per item")
    practice = _control("practice", initial=Design.practice, required=False, label="Practice items")
    mask = Paths(required=False)
    # The paths that the lead has been warned about.
    warned = Paths(required=False)

    def __init__(self, data: Any, project: Project, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        fields: Any = self.fields
        fields["codebook"].choices = choices(project)
        fields["method"].choices = dict(Method.choices) | {Method.STRATIFIED: "A sample from each group (stratified)"}
        names = project.members.order_by("user__username").values_list("user__username", flat=True)
        fields["reviewers"].choices = [(name, name) for name in names]

    @property
    def only_previews(self) -> bool:
        return "preview" in self.data

    def design(self, query: str) -> Design:
        """The page sends every field, even those that the chosen method hides."""
        method = self.cleaned_data["method"]
        unused = {"warned"}
        if method == Method.ALL:
            unused.add("size")
        if method != Method.STRATIFIED:
            unused.add("stratify_by")
        given = {name: value for name, value in self.cleaned_data.items() if name not in unused and value is not None}
        return Design(**given, filter=query)


class CloseForm(forms.Form):
    despite_missing = forms.BooleanField()


class LabelForm(AnswersForm):
    note = forms.CharField(required=False, max_length=LONGEST_NOTE)
    cited_steps = forms.RegexField(r"^[0-9]{1,9}( [0-9]{1,9})*$", required=False, strip=True)

    def label(self) -> Json:
        steps = [int(step) for step in self.cleaned_data["cited_steps"].split()]
        return {"answers": self.answers(), "note": self.cleaned_data["note"], "cited_steps": steps}
