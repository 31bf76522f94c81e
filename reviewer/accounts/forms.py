from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.http import QueryDict

from ingest.models import Project
from reviewer.accounts.rates import limited_sign_in
from reviewer.models import ApiToken


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
    scope = forms.ChoiceField(choices=ApiToken.Scope, label="It can")
    project = forms.ModelChoiceField(Project.objects.none(), required=False, empty_label="Any")

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.fields["project"].queryset = Project.objects.filter(members__user=user)  # type: ignore[attr-defined]


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        with limited_sign_in(self.request, self.cleaned_data.get("username", "")):
            return super().clean()
