from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.trace import Json
from reviewer.access import access_results
from reviewer.results import serializers as shapes
from reviewer.results.access import access_import, access_item
from reviewer.results.actions import adjudication, imports
from reviewer.results.latest import figures_of
from reviewer.results.past_imports import past_imports
from reviewer.results.report import report_response
from reviewer.studies import log
from reviewer.traces.tables import picks_in
from reviewer.web.validation import valid
from scoring.results.record import ItemResult

MOST_PAIRS = 100


@extend_schema(responses=shapes.Concordance)
@api_view(["GET"])
def concordance(request: Request, study_id: int) -> Response:
    """Agreement, with each item that reviewers or the codebook dispute. An undefined statistic is null."""
    _, study = access_results(request.user, study_id)
    figures = figures_of(study)
    traces = dict(study.items.values_list("pk", "trace"))

    def disputed(result: ItemResult) -> Json:
        verdicts = {"classes": result.classes, "consensus": result.consensus, "codebook": result.codebook_class}
        return {"item": result.id, "trace": traces.get(result.id), "adjudicated": bool(result.adjudication), **verdicts}

    return Response(
        {
            "items": len(figures.results),
            "single_rated": figures.record.single_rated,
            **{name: statistic["value"] for name, statistic in figures.overall["statistics"].items()},
            "disagreements": [disputed(result) for result in figures.results if result.disputed],
            "codebook_mismatches": [disputed(result) for result in figures.results if result.differs_from_codebook],
            **figures.as_json(),
            "matrices": [matrix.as_json() for matrix in figures.matrices(MOST_PAIRS)],
            "log_head": log.head(study)[1],
        }
    )


@extend_schema(request=shapes.Verdict, responses={201: shapes.Adjudicated})
@api_view(["POST"])
def adjudicate(request: Request, item_id: int) -> Response:
    """Set the consensus of an item in a closed study. The reviewers' labels stay as they are."""
    _, item = access_item(request.user, item_id)
    settled = adjudication.adjudicate(request.user, item, **valid(shapes.Verdict, request.data))  # type: ignore[arg-type]
    return Response({"item": item_id, "consensus": settled["class"]}, status=201)


@extend_schema(request=shapes.LabelFile, responses=shapes.ImportedLabels)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def import_file(request: Request, study_id: int) -> Response:
    """Import earlier labels from CSV or JSON Lines. They are compared with the consensus, and never part of it."""
    _, study = access_results(request.user, study_id)
    given = valid(shapes.LabelFile, request.data)
    found = imports.import_labels(study, given["file"], given["rater"], preview=given["preview"], picks=picks_in(given))
    return Response(shapes.ImportedLabels(found).data)


@extend_schema(responses=shapes.PastImport(many=True))
@api_view(["GET"])
def list_imports(request: Request, study_id: int) -> Response:
    """The study's imports of labels, newest first."""
    _, study = access_results(request.user, study_id)
    return Response(shapes.PastImport(past_imports(study), many=True).data)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def withdraw_import(request: Request, study_id: int, import_number: int) -> Response:
    """Stop an import's labels from counting. They stay in the record, and the log says who withdrew them."""
    study = access_import(request.user, study_id, import_number)
    imports.withdraw_import(request.user, study, import_number)  # type: ignore[arg-type]
    return Response(status=204)


@extend_schema(responses={(200, "text/html"): str})
@api_view(["GET"])
def report(request: Request, study_id: int) -> HttpResponse:
    """The report, as one HTML file that loads nothing."""
    return report_response(*access_results(request.user, study_id))
