from django import forms

from reviewer.models import Role


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role, initial=Role.REVIEWER)


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200, label="Project name")
