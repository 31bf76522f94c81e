from typing import Any

from django import forms

from reviewer.clearing import actions
from reviewer.models import Study
from scoring.evaluation.labels import benign_labels
from scoring.gate.policies.fitting import DEFAULT_TARGET


class ClearingForm(forms.Form):
    percent = forms.FloatField(label="Most that may be wrongly cleared, in %", min_value=0.1, max_value=50)
    harmless = forms.MultipleChoiceField(
        label="Classes that need no review",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one class."},
    )
    offered = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, study: Study) -> None:
        """With nothing chosen, it holds the study's last choices."""
        classes = actions.classes(study)
        last = study.clearings.first()
        target, harmless = (last.target, last.harmless) if last else (DEFAULT_TARGET, benign_labels(classes))
        super().__init__(data if "percent" in data else {"percent": f"{100 * target:g}", "harmless": harmless})
        self.fields["harmless"].choices = [(name, name) for name in classes]  # type: ignore[attr-defined]
