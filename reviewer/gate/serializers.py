from rest_framework import serializers

from reviewer.models.gate import Outcome
from reviewer.traces.serializers import MAX_ID
from reviewer.triage.serializers import NOTE_LENGTH

LONGEST_WAIT_MINUTES = 7 * 24 * 60


class GateRequirementSerializer(serializers.Serializer):
    """With neither a guard nor lineages, the tool's requirement is removed."""

    tool = serializers.CharField(max_length=200)
    full_guard = serializers.BooleanField(default=False)
    lineages = serializers.IntegerField(min_value=0, max_value=10, default=0)


class PageRequirementSerializer(GateRequirementSerializer):
    """On the page, an empty requirement is a slip unless Remove was pressed."""

    remove = serializers.BooleanField(default=False)


class GateWaitSerializer(serializers.Serializer):
    wait_minutes = serializers.IntegerField(min_value=1, max_value=LONGEST_WAIT_MINUTES)


class DecisionQuery(serializers.Serializer):
    decision = serializers.ChoiceField(Outcome.values, required=False, help_text="`defer` lists the waiting calls.")
    before = serializers.IntegerField(min_value=1, max_value=MAX_ID, required=False, help_text="A decision's id.")


class DecisionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    decision = serializers.ChoiceField(Outcome.values)
    findings = serializers.ListField(child=serializers.DictField(), help_text="Those on the proposed call.")
    policy = serializers.CharField()
    reason = serializers.CharField()
    further_check = serializers.CharField(help_text="What would have settled a deferred call.")
    tool = serializers.CharField()
    resource = serializers.CharField()
    evidence = serializers.ListField(child=serializers.DictField())
    proposal_sha256 = serializers.CharField()
    trace = serializers.IntegerField(allow_null=True, help_text="Stored unless the gate committed at once.")
    created = serializers.DateTimeField()
    expires = serializers.DateTimeField(allow_null=True)
    expired = serializers.BooleanField()
    answered_by = serializers.CharField(allow_null=True)
    note = serializers.CharField()


class DecisionPageSerializer(serializers.Serializer):
    results = DecisionSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class GateAnswerSerializer(serializers.Serializer):
    approve = serializers.BooleanField()
    note = serializers.CharField(max_length=NOTE_LENGTH, default="", allow_blank=True)


class GateSetupSerializer(GateWaitSerializer):
    requirements = GateRequirementSerializer(many=True, read_only=True)
