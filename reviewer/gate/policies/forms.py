from typing import Any

from django import forms

from scoring.gate.policies.fitting import DEFAULT_DEFERRAL_COST

GOALS = {
    "target": "% unsafe, on these kinds of task",
    "new_kinds": "% unsafe, on new kinds too",
    "budget": "Cost of checks per call",
}


class PolicyForm(forms.Form):
    file = forms.FileField(label="Scenarios, or a fitted policy")
    goal = forms.ChoiceField(label="Fit to", choices=GOALS)
    limit = forms.FloatField(label="At most", initial=5, min_value=0)
    deferral_cost = forms.FloatField(
        label="A deferral costs, in completed calls", initial=DEFAULT_DEFERRAL_COST, min_value=0, required=False
    )

    def clean_limit(self) -> float:
        limit = self.cleaned_data["limit"]
        if self.cleaned_data.get("goal") == "budget":
            return limit
        if not 0 < limit < 100:
            raise forms.ValidationError("A target is above 0 and below 100.")
        return limit / 100

    def options(self) -> dict[str, Any]:
        """As `calibrate` takes them."""
        given = self.cleaned_data
        options = {"budget" if given["goal"] == "budget" else "target": given["limit"]}
        if given["deferral_cost"] is not None:
            options["deferral_cost"] = given["deferral_cost"]
        return options | {"new_kinds": given["goal"] == "new_kinds"}
