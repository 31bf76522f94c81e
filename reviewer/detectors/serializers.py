from typing import Any

from rest_framework import serializers

from scoring.custom.patterns import MAX_LENGTH
from scoring.custom.rules import KINDS, PLACES
from scoring.evaluation.taxonomy import LEVELS
from scoring.findings import Severity


def optional_text(max_length: int = MAX_LENGTH, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(
        max_length=max_length, help_text=help_text, required=False, allow_blank=True, trim_whitespace=False
    )


class DetectorRuleSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=60)
    kind = optional_text(20, f"One of {', '.join(KINDS)}.")
    pattern = optional_text()
    where = optional_text(20, f"One of {', '.join(PLACES)}.")
    tool = optional_text()
    source: Any = optional_text()
    sink = optional_text()
    risk = optional_text(60)
    severity = optional_text(20, f"One of {', '.join(Severity.__members__)}.")
    explanation = optional_text(500)


class PageSwitchSerializer(serializers.Serializer):
    detector = serializers.CharField(trim_whitespace=False)
    on = serializers.BooleanField(default=False)


class SuppressionSerializer(serializers.Serializer):
    id = serializers.CharField(read_only=True)
    reason = serializers.CharField(max_length=500)
    risk = optional_text(100)
    detector = optional_text(100)
    tool = optional_text()
    pattern = optional_text()


class DetectorSwitchSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    on = serializers.BooleanField()


class DetectorStandingSerializer(serializers.Serializer):
    name = serializers.CharField(source="detector.name")
    version = serializers.IntegerField(source="detector.version")
    risks = serializers.ListField(source="detector.risks", child=serializers.CharField())
    summary = serializers.CharField(source="detector.summary")
    origin = serializers.CharField(help_text="built-in, installed or rule.")
    on = serializers.BooleanField()
    flagged = serializers.IntegerField()
    errored = serializers.IntegerField(source="errors")


class DetectorSetupSerializer(serializers.Serializer):
    detectors = DetectorStandingSerializer(many=True)
    rules = DetectorRuleSerializer(many=True)
    suppressions = SuppressionSerializer(many=True)
    rescoring = serializers.BooleanField()


class RuleMatchSerializer(serializers.Serializer):
    trace = serializers.IntegerField(source="trace.pk")
    step = serializers.IntegerField(source="finding.step", allow_null=True)
    quote = serializers.CharField(source="finding.quote")


class RulePreviewSerializer(serializers.Serializer):
    tried = serializers.IntegerField()
    matched = serializers.IntegerField()
    examples = RuleMatchSerializer(many=True)


class ScorecardQuerySerializer(serializers.Serializer):
    subject = serializers.CharField(required=False, help_text="`all`, a detector's name, or `judge:RUN`.")
    truth = serializers.CharField(required=False, help_text="`labels:SOURCE` or `study:ID`.")
    level = serializers.ChoiceField(list(LEVELS), required=False)
    benign = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Labels that mean no fault."
    )


class ScorecardComparisonSerializer(serializers.Serializer):
    subject = serializers.CharField()
    truth = serializers.CharField()
    subjects = serializers.DictField(child=serializers.CharField())
    truths = serializers.DictField(child=serializers.CharField())
    truncated = serializers.BooleanField()
    unjudged = serializers.IntegerField(help_text="The traces of a judge's run that have no verdict yet.")
    stratified = serializers.BooleanField(help_text="The study's sampling weights differ, and are not applied.")
    scorecard = serializers.DictField(allow_null=True, help_text="As `tracejury evaluate --json` prints it.")
    mistakes = serializers.ListField(child=serializers.DictField(), help_text="The first 50: trace, name, known, said.")
