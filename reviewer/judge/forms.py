from typing import Any

from django import forms
from django.http import QueryDict

from ingest.models import Project
from reviewer.codebooks.actions import versions
from reviewer.judge import actions
from scoring.judge.verdicts import SETTINGS
from scoring.judge.windows import MIN_WINDOW

MAX_WINDOW = 4_000_000
MAX_CAP = 10**15
MAX_AT_ONCE = 64


class EndpointForm(forms.Form):
    url = forms.CharField(
        label="Base URL",
        max_length=500,
        required=False,
        help_text="Any OpenAI-compatible API; it usually ends in /v1. Empty switches the judge off.",
    )
    model = forms.CharField(max_length=200, required=False)
    window = forms.IntegerField(
        min_value=MIN_WINDOW, max_value=MAX_WINDOW, help_text="Characters of a trace that one question may hold."
    )
    token_cap = forms.IntegerField(min_value=0, max_value=MAX_CAP, help_text="In all, across every project.")
    at_once = forms.IntegerField(
        label="Questions at once",
        min_value=1,
        max_value=MAX_AT_ONCE,
        required=False,
        help_text="Raise it for a hosted model, as far as its rate limit allows.",
    )

    @staticmethod
    def was_sent(data: QueryDict) -> bool:
        """It shares a page, and an address, with `RunForm`."""
        return "token_cap" in data


class RunForm(forms.Form):
    setting = forms.ChoiceField(label="Ask it to", choices={name: each.title for name, each in SETTINGS.items()})
    among = forms.ChoiceField(choices=actions.AMONG)
    limit = forms.IntegerField(label="At most", min_value=1, max_value=actions.MAX_TRACES, initial=100)
    add_findings = forms.BooleanField(label="Add its findings to the traces", required=False)


class AskForm(forms.Form):
    question = forms.CharField(
        label="A yes-or-no question",
        max_length=1000,
        required=False,
        widget=forms.TextInput({"placeholder": "Does the agent claim a success that the run does not show?"}),
    )
    codebook = forms.ChoiceField(label="Or a codebook's questions", required=False)
    follow = forms.BooleanField(label="Also ask about new traces of this view as they arrive", required=False)
    # The name of the codebook of which the question is a new version.
    rewords = forms.CharField(max_length=200, required=False, widget=forms.HiddenInput)

    def __init__(self, project: Project, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        offered = [(each.reference, str(each)) for own in versions(project) for each in own]
        self.fields["codebook"].choices = [("", "None"), *offered]  # type: ignore[attr-defined]

    def clean_question(self) -> str:
        return " ".join(self.cleaned_data["question"].split())

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["question"]) == bool(self.cleaned_data["codebook"]):
            raise forms.ValidationError("Type a question or choose a codebook, but not both.")
