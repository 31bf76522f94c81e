"""The page where a lead says who is in a project."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project
from reviewer.projects import actions
from reviewer.projects.forms import MemberForm
from reviewer.projects.invitations.actions import waiting_in
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest


def people(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = MemberForm(request.POST or None)
    if form.is_valid():
        username = form.cleaned_data["username"]
        try:
            actions.set_role(lead.project, **form.cleaned_data)
            return redirect("project" if username == request.user.username else "people", project_id)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    members = lead.project.members.select_related("user").order_by("user__username")
    context = {"member": lead, "members": members, "invitations": waiting_in(lead.project), "form": form}
    return render(request, "projects/people.html", context)


@require_POST
def remove_person(request: PageRequest, project_id: int, member_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    actions.remove_member(get_object_or_404(lead.project.members, pk=member_id))
    return redirect("home") if member_id == lead.pk else redirect("people", project_id)
