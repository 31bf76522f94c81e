from django import forms


class PolicyForm(forms.Form):
    file = forms.FileField(label="Scenarios, or a fitted policy")
    goal = forms.ChoiceField(label="Fit to", choices={"target": "A risk target, in %", "budget": "A cost per call"})
    limit = forms.FloatField(label="At most", initial=5, min_value=0)

    def clean_limit(self) -> float:
        limit = self.cleaned_data["limit"]
        if self.cleaned_data.get("goal") != "target":
            return limit
        if not 0 < limit < 100:
            raise forms.ValidationError("A target is above 0 and below 100.")
        return limit / 100
