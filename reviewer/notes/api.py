from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import ANALYST, LEAD, access_project
from reviewer.codebooks.serializers import CodebookSerializer
from reviewer.notes import actions, serializers
from reviewer.notes.reading import matching, name_traces, themes_of, visible_notes
from reviewer.web.absolute import absolute_url
from reviewer.web.validation import valid

PAGE_SIZE = 100


@extend_schema(parameters=[serializers.NoteQuery], responses=serializers.NotePageSerializer)
@api_view(["GET"])
def notes(request: Request, project_id: int) -> Response:
    """Comments, people's findings, triage notes and tags, newest first."""
    member = access_project(request.user, project_id, ANALYST)
    query = valid(serializers.NoteQuery, request.GET)
    visible = visible_notes(member)
    found = matching(visible, query)
    end = query["page"] * PAGE_SIZE
    shown = found[end - PAGE_SIZE : end]
    name_traces(member, shown)
    following = None
    if end < len(found):
        onward = request.GET.copy()
        onward["page"] = str(query["page"] + 1)
        following = absolute_url(request, f"{request.path}?{onward.urlencode()}")
    page = {"count": len(found), "next": following, "themes": themes_of(visible), "results": shown}
    return Response(serializers.NotePageSerializer(page).data)


@extend_schema(parameters=[serializers.NoteExportQuery], responses={(200, "*/*"): bytes})
@api_view(["GET"])
def export(request: Request, project_id: int) -> HttpResponse:
    """Every note that matches, as one file."""
    member = access_project(request.user, project_id, ANALYST)
    query = valid(serializers.NoteExportQuery, request.GET)
    return actions.export(member, matching(visible_notes(member), query), query["file"])


@extend_schema(request=serializers.GroupingSerializer, responses={204: None})
@api_view(["POST"])
def group(request: Request, project_id: int) -> Response:
    """Move notes to a theme, which may be new."""
    member = access_project(request.user, project_id, ANALYST)
    actions.group(member, **valid(serializers.GroupingSerializer, request.data))
    return Response(status=204)


@extend_schema(request=serializers.RenamingSerializer, responses={204: None})
@api_view(["POST"])
def rename_theme(request: Request, project_id: int) -> Response:
    """Rename, merge or remove a theme."""
    member = access_project(request.user, project_id, ANALYST)
    actions.rename_theme(member, **valid(serializers.RenamingSerializer, request.data))
    return Response(status=204)


@extend_schema(request=serializers.DraftingSerializer, responses={201: CodebookSerializer})
@api_view(["POST"])
def draft_codebook(request: Request, project_id: int) -> Response:
    """Draft a codebook with a question for each theme, and its notes as examples."""
    lead = access_project(request.user, project_id, LEAD)
    draft = actions.draft_codebook(lead, **valid(serializers.DraftingSerializer, request.data))
    return Response(CodebookSerializer(draft).data, status=201)
