from django import forms


class OutcomeForm(forms.Form):
    path = forms.CharField(
        max_length=200,
        required=False,
        label="The label that holds the outcome",
        widget=forms.TextInput({"list": "label-paths", "placeholder": "The source's own verdict"}),
    )
