from django import forms

from reviewer.alerts.serializers import LONGEST_QUERY
from reviewer.models.alerts import Alert


class AlertForm(forms.Form):
    about = forms.ChoiceField(
        label="Tell me about", choices=Alert.About.choices, initial=Alert.About.VIEW, widget=forms.RadioSelect
    )
    query = forms.CharField(
        label="View",
        max_length=LONGEST_QUERY,
        required=False,
        initial="flagged=true",
        help_text="To fill this in, filter Traces and choose Views, then “Alert me about this view”.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="It heads each message.")
    url = forms.CharField(label="Webhook address", max_length=2000, widget=forms.URLInput)
    with_text = forms.BooleanField(
        label="Quote the traces",
        required=False,
        help_text="Adds names and findings, with detected secrets masked. Otherwise only counts and links are sent.",
    )
