"""The API for switches, rules and suppressions."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from reviewer.access import LEAD, access_project
from reviewer.detectors import actions
from reviewer.detectors.access import access_rule
from reviewer.detectors.preview import preview_rule
from reviewer.detectors.scorecards import compare
from reviewer.detectors.serializers import (
    DetectorRuleSerializer,
    DetectorSetupSerializer,
    DetectorSwitchSerializer,
    RulePreviewSerializer,
    ScorecardComparisonSerializer,
    ScorecardQuerySerializer,
    SuppressionSerializer,
)
from reviewer.web.errors import Invalid
from reviewer.web.validation import valid
from scoring.custom.patterns import SetupError
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.jobs import project_scanner, rescoring


@extend_schema(methods=["GET"], responses=DetectorSetupSerializer)
@extend_schema(methods=["POST"], request=DetectorSwitchSerializer, responses=DetectorSetupSerializer)
@api_view(["GET", "POST"])
def detectors(request: Request, project_id: int) -> Response:
    """List the project's detectors, rules and suppressions, or switch a detector on or off."""
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "POST":
        actions.switch(project_id, **valid(DetectorSwitchSerializer, request.data))
    scanner = project_scanner(project_id)
    setup = {
        "detectors": actions.standings(lead, scanner),
        "rules": scanner.rules,
        "suppressions": scanner.suppressions,
    }
    return Response(DetectorSetupSerializer(setup | {"rescoring": rescoring(project_id).exists()}).data)


@extend_schema(request=DetectorRuleSerializer, responses={201: DetectorRuleSerializer})
@api_view(["POST"])
def rules(request: Request, project_id: int) -> Response:
    """Add a rule, or replace the one of that name."""
    access_project(request.user, project_id, LEAD)
    saved = _build(Rule, DetectorRuleSerializer, request)
    actions.save_rule(project_id, saved, new=False)
    return Response(DetectorRuleSerializer(saved).data, status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def rule(request: Request, project_id: int, name: str) -> Response:
    """Delete a rule, and with it its findings."""
    actions.delete_rule(project_id, access_rule(request.user, project_id, name)[1])
    return Response(status=204)


@extend_schema(request=DetectorRuleSerializer, responses=RulePreviewSerializer)
@api_view(["POST"])
def rule_preview(request: Request, project_id: int) -> Response:
    """Try a rule on the newest traces. Nothing is saved."""
    lead = access_project(request.user, project_id, LEAD)
    return Response(RulePreviewSerializer(preview_rule(lead, _build(Rule, DetectorRuleSerializer, request))).data)


@extend_schema(request=SuppressionSerializer, responses={201: SuppressionSerializer})
@api_view(["POST"])
def suppressions(request: Request, project_id: int) -> Response:
    """Lower the findings that pass every given test to `info`."""
    access_project(request.user, project_id, LEAD)
    saved = _build(Suppression, SuppressionSerializer, request)
    actions.add_suppression(project_id, saved)
    return Response(SuppressionSerializer(saved).data, status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def suppression(request: Request, project_id: int, suppression_id: str) -> Response:
    """Lift a suppression."""
    access_project(request.user, project_id, LEAD)
    actions.delete_suppression(project_id, suppression_id)
    return Response(status=204)


def _build(kind: type, serializer: type[serializers.Serializer], request: Request) -> Any:
    try:
        return kind(**valid(serializer, request.data))
    except SetupError as error:
        raise Invalid({error.field: [error.message]}) from error


@extend_schema(parameters=[ScorecardQuerySerializer], responses=ScorecardComparisonSerializer)
@api_view(["GET"])
def scorecard(request: Request, project_id: int) -> Response:
    """Compare the detectors, one of them or a run of the judge with known labels or a study's consensus."""
    lead = access_project(request.user, project_id, LEAD)
    return Response(asdict(compare(lead, **valid(ScorecardQuerySerializer, request.query_params))))
