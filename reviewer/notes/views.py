from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviewer.access import ANALYST, LEAD, access_project, blinding_studies
from reviewer.notes import actions, serializers
from reviewer.notes.reading import Kind, matching, name_traces, themes_of, visible_notes
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

PAGE_SIZE = 50
DRAFTED = (
    "Each theme is now a question of this draft, with its notes as examples. Reviewers and the judge will read them,"
    " so take out any hint of a model or a test condition. Then save it, and ask the judge."
)


def notes(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    query = valid(serializers.NoteQuery, request.GET)
    visible = visible_notes(member)
    page = Paginator(matching(visible, query), PAGE_SIZE).get_page(query["page"])
    name_traces(member, list(page))
    themes = themes_of(visible)
    context = {
        "member": member,
        "blinding": blinding_studies(member),
        "query": query,
        "page": page,
        "total": len(visible),
        "unthemed": len(visible) - sum(themes.values()),
        "themes": list(themes.items()),
        "kinds": Kind.choices,
        "authors": sorted({note.author for note in visible}),
    }
    return render(request, "notes/notes.html", context)


def export(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    query = valid(serializers.NoteExportQuery, request.GET)
    return actions.export(member, matching(visible_notes(member), query), query["file"])


@require_POST
def group(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    actions.group(member, **valid(serializers.GroupingSerializer, request.POST))
    return redirect(reverse("notes", args=[project_id], query=request.GET))


@require_POST
def rename_theme(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    actions.rename_theme(member, **valid(serializers.RenamingSerializer, request.POST))
    return redirect("notes", project_id)


@require_POST
def draft_codebook(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    draft = actions.draft_codebook(lead, **valid(serializers.DraftingSerializer, request.POST))
    messages.success(request, DRAFTED)
    return redirect(reverse("edit_codebook", args=[project_id], query={"from": draft.reference}))
