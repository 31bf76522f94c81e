from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.codebooks import actions, trials
from reviewer.codebooks.access import access_codebook
from reviewer.codebooks.serializers import (
    CodebookFileSerializer,
    CodebookLockSerializer,
    CodebookProblemSerializer,
    CodebookSerializer,
    CodebookTextSerializer,
    OneQuestionSerializer,
    TrialSerializer,
    VersionChangesSerializer,
    VersionPairSerializer,
)
from reviewer.traces.filters import filtered
from reviewer.traces.serializers import TraceQuery
from reviewer.web.validation import valid
from scoring.codebooks.checking import check
from scoring.codebooks.differences import changed_lines, differences


@extend_schema(methods=["GET"], responses=CodebookSerializer(many=True))
@extend_schema(methods=["POST"], request=CodebookTextSerializer, responses={201: CodebookSerializer})
@api_view(["GET", "POST"])
def codebooks(request: Request, project_id: int) -> Response:
    """List every version, or save a draft. A draft of the same name and version is replaced."""
    project = access_project(request.user, project_id, LEAD).project
    if request.method == "GET":
        return Response(CodebookSerializer([each for own in actions.versions(project) for each in own], many=True).data)
    draft = actions.save_draft(project, valid(CodebookTextSerializer, request.data)["toml"])
    return Response(CodebookSerializer(draft).data, status=201)


@extend_schema(request=CodebookFileSerializer, responses={201: CodebookSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, project_id: int) -> Response:
    """Save a TOML file as a draft."""
    project = access_project(request.user, project_id, LEAD).project
    draft = actions.save_file(project, **valid(CodebookFileSerializer, request.data))
    return Response(CodebookSerializer(draft).data, status=201)


@extend_schema(request=OneQuestionSerializer, responses={201: CodebookSerializer})
@api_view(["POST"])
def question(request: Request, project_id: int) -> Response:
    """Save a draft with one question, whose answer is the class."""
    project = access_project(request.user, project_id, LEAD).project
    draft = actions.save_question(project, **valid(OneQuestionSerializer, request.data))
    return Response(CodebookSerializer(draft).data, status=201)


@extend_schema(methods=["GET"], responses=CodebookSerializer)
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "DELETE"])
def codebook(request: Request, codebook_id: int) -> Response:
    """Read a version, or delete it if it is a draft."""
    _, stored = access_codebook(request.user, codebook_id)
    if request.method == "GET":
        return Response(CodebookSerializer(stored).data)
    actions.delete_draft(stored)
    return Response(status=204)


@extend_schema(request=CodebookTextSerializer, responses=CodebookProblemSerializer(many=True))
@api_view(["POST"])
def check_draft(request: Request, project_id: int) -> Response:
    """What is wrong with a codebook's text."""
    access_project(request.user, project_id, LEAD)
    _, problems = check(valid(CodebookTextSerializer, request.data)["toml"])
    return Response(CodebookProblemSerializer(problems, many=True).data)


@extend_schema(request=CodebookTextSerializer, responses=TrialSerializer, parameters=[TraceQuery])
@api_view(["POST"])
def try_draft(request: Request, project_id: int) -> Response:
    """Class a sample of the traces that the filters select. Nothing is stored."""
    lead = access_project(request.user, project_id, LEAD)
    parsed = actions.checked(valid(CodebookTextSerializer, request.data)["toml"])
    return Response(TrialSerializer(trials.try_codebook(filtered(lead, request.query_params), parsed)).data)


@extend_schema(request=CodebookLockSerializer, responses=CodebookSerializer)
@api_view(["POST"])
def lock(request: Request, project_id: int) -> Response:
    """Lint a version, and fix its text for good."""
    project = access_project(request.user, project_id, LEAD).project
    asked = valid(CodebookLockSerializer, request.data)
    return Response(CodebookSerializer(actions.lock(project, asked["codebook"], asked["override"])).data)


@extend_schema(parameters=[VersionPairSerializer], responses=VersionChangesSerializer)
@api_view(["GET"])
def changes(request: Request, project_id: int) -> Response:
    """How two versions differ, and the traces whose class changes, computed or from a closed study's answers."""
    lead = access_project(request.user, project_id, LEAD)
    asked = valid(VersionPairSerializer, request.query_params)
    old, new = (actions.find(lead.project, asked[side]).parsed for side in ("old", "new"))
    text = {"differences": differences(old, new), "diff": "\n".join(changed_lines(old, new))}
    return Response(VersionChangesSerializer(text | vars(trials.class_changes(lead, old, new, asked["after"]))).data)
