from typing import Any

from django import forms
from django.http import QueryDict

from scoring.custom.patterns import MAX_LENGTH, SetupError
from scoring.custom.rules import KINDS, PLACES, Rule
from scoring.custom.scanner import Scanner
from scoring.custom.suppressions import Suppression
from scoring.findings import Severity
from scoring.risks import RISKS, risk_title

# The page sends every field, even those that the chosen kind hides.
HIDDEN_BY_KIND = {"pattern": ("source", "sink"), "flow": ("where", "tool")}


def pattern_field(label: str, help_text: str) -> forms.CharField:
    widget = forms.TextInput({"class": "mono", "spellcheck": "false", "autocomplete": "off"})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=MAX_LENGTH, strip=False, widget=widget
    )


class EntryForm(forms.Form):
    """A valid one has its rule or suppression in `entry`."""

    build: Any
    entry: Any

    def clean(self) -> None:
        if not self.errors:
            try:
                self.entry = self.build(**self.cleaned_data)
            except SetupError as error:
                self.add_error(error.field, error.message)


class RuleForm(EntryForm):
    build = Rule
    name = forms.CharField(max_length=60, widget=forms.TextInput({"placeholder": "SkippedHooks"}))
    kind = forms.ChoiceField(label="Find", choices=KINDS, initial="pattern", widget=forms.RadioSelect)
    source = pattern_field(
        "From the tool",
        "A pattern for its whole name. Empty means any.",
    )
    sink = pattern_field("To the tool", "Such as send_email|http_post.")
    pattern = pattern_field(
        "Pattern",
        "RE2, such as git push.*--force or (?i)password. In a flow it describes the value; empty means any content.",
    )
    where = forms.ChoiceField(choices=PLACES, initial="anywhere")
    tool = pattern_field("Only for the tool", "A pattern for its whole name. Empty means any.")
    severity = forms.ChoiceField(choices={name: name for name in Severity.__members__}, initial="medium")
    risk = forms.CharField(max_length=60, required=False, help_text="Such as DataLeak. Empty means the rule's name.")
    explanation = forms.CharField(max_length=500, required=False, help_text="What an analyst reads beside a finding.")

    def clean(self) -> None:
        for name in HIDDEN_BY_KIND.get(self.cleaned_data.get("kind", ""), ()):
            self.cleaned_data.pop(name, None)
            self.errors.pop(name, None)
        super().clean()

    @classmethod
    def draft(cls, data: QueryDict, name: str) -> "RuleForm":
        """A rule can be previewed before it has a name."""
        return cls(data.dict() | {"name": name or data.get("name") or "draft"})


class SuppressionForm(EntryForm):
    build = Suppression
    risk = forms.ChoiceField(required=False)
    detector = forms.ChoiceField(required=False)
    tool = pattern_field("Only for the tool", "A pattern for its whole name.")
    pattern = pattern_field("Only when the quote matches", "RE2 syntax; start with (?i) to ignore case.")
    reason = forms.CharField(max_length=500, help_text="It is shown with each suppressed finding.")

    @classmethod
    def draft(cls, data: QueryDict) -> "SuppressionForm":
        """A suppression can be previewed before it has a reason."""
        return cls(data.dict() | {"reason": "draft"})

    def offer(self, scanner: Scanner) -> "SuppressionForm":
        risks = {risk for detector in scanner.available for risk in detector.risks} | {*RISKS}
        detectors = [detector.name for detector in scanner.available]
        for name, choices in (("risk", sorted(risks, key=risk_title)), ("detector", detectors)):
            field: Any = self.fields[name]
            field.choices = {"": "Any"} | {choice: risk_title(choice) for choice in choices}
        return self
