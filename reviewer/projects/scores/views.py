from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from reviewer.access import LEAD, access_project, blinding_studies
from reviewer.projects.scores import actions
from reviewer.projects.scores.forms import ScoresForm
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest

PREVIEW = "projects/scores/_preview.html"


def join_scores(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    if request.method != "POST":
        context = {"member": lead, "form": ScoresForm(lead), "blinding": blinding_studies(lead)}
        return render(request, "projects/scores/join.html", context)
    form = ScoresForm(lead, request.POST, request.FILES)
    if not form.is_valid():
        return render(request, PREVIEW, {"refusal": form.first_error})
    given = form.cleaned_data
    shown: dict[str, Any] = {}
    try:
        scores = actions.open_scores(given["file"], form.picks)
        shown["picker"] = form.picker(scores.table, scores.keys)
        found = actions.match_scores(lead, form.query, given["file"], scores)
    except Refused as refusal:
        return render(request, PREVIEW, shown | {"refusal": refusal})
    if not given["confirm"] or given["seen"] != found.mark:
        return render(request, PREVIEW, shown | {"found": found, "changed": given["confirm"]})
    actions.queue_revisions(found)
    count = len(found.join.matched)
    messages.success(request, f"The scores are being joined to {count:,} trace{pluralize(count)}.")
    return HttpResponseClientRedirect(reverse("project", args=[project_id]))
