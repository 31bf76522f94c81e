from django import forms

from reviewer.models import Role


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role)
    invitee = forms.CharField(max_length=150, required=False)
