from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project, access_study
from reviewer.models import Role
from reviewer.projects.invitations import actions
from reviewer.projects.invitations.forms import InvitationForm
from reviewer.web.absolute import absolute_url
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest


@require_POST
def invite_to_project(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = InvitationForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a role, and keep the name to 150 characters.")
    path = actions.invite(lead, **form.cleaned_data)
    return _show_link(request, path, invitations=actions.waiting_in(lead.project))


@require_POST
def invite_to_study(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_study(request.user, study_id, LEAD)
    return _show_link(request, actions.invite(lead, Role.REVIEWER, study))


@require_POST
def withdraw(request: PageRequest, project_id: int, invitation_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    invitation = get_object_or_404(lead.project.invitations, pk=invitation_id)
    messages.success(request, f"{invitation}: withdrawn. The link no longer works.")
    invitation.delete()
    return redirect("people", project_id)


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST spends the link, since chat programs fetch the links that they are sent."""
    invitation = actions.invitation_for(token)
    user = request.user
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if request.method == "POST" and isinstance(user, User):
        actions.accept(invitation, user)
    elif form.is_valid():
        newcomer = form.save(commit=False)
        actions.accept(invitation, newcomer)
        login(request, newcomer)
    else:
        for field in form.fields.values():
            field.help_text = ""
        member = invitation.project.members.filter(user=user.pk).first()
        context = {
            "invitation": invitation,
            "form": form,
            "member": member,
            "role_after": actions.role_after(invitation, member),
            "adds_nothing": actions.adds_nothing(invitation, member),
        }
        return render(request, "projects/invitations/invitation.html", context)
    return redirect("studies" if invitation.study else "project", invitation.project_id)


def _show_link(request: PageRequest, path: str, **context: object) -> HttpResponse:
    return render(request, "projects/invitations/_link.html", context | {"link": absolute_url(request, path)})
