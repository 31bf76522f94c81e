from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.http import QueryDict

from ingest.models import Project
from reviewer.access import ANALYST, LEAD, Roles
from reviewer.accounts.rates import limited_sign_in
from reviewer.accounts.tokens import Scope

# A limited token can do no more than its owner.
ROLES_NEEDED: dict[str, Roles] = {Scope.UPLOADS: LEAD, Scope.GATE: ANALYST}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
    scope = forms.ChoiceField(label="It can")
    project = forms.ModelChoiceField(Project.objects.none(), required=False, empty_label="Any")

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.roles = dict(user.memberships.filter(role__in=ANALYST).values_list("project", "role"))
        fields: Any = self.fields
        fields["project"].queryset = Project.objects.filter(pk__in=self.roles)
        fields["scope"].choices = [(scope.value, scope.label) for scope in Scope if self._works_somewhere(scope)]

    def _works_somewhere(self, scope: str) -> bool:
        return scope == Scope.ALL or any(role in ROLES_NEEDED[scope] for role in self.roles.values())

    def clean(self) -> None:
        needed = ROLES_NEEDED.get(self.cleaned_data.get("scope", ""))
        project = self.cleaned_data.get("project")
        if needed and project and self.roles[project.pk] not in needed:
            self.add_error("project", f"That needs the {' or '.join(needed)} role in {project}.")


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        with limited_sign_in(self.request, self.cleaned_data.get("username", "")):
            return super().clean()
