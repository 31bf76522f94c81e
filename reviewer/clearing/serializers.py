from rest_framework import serializers

from reviewer.clearing import actions
from scoring.gate.policies.fitting import DEFAULT_TARGET


class ClearingGoalSerializer(serializers.Serializer):
    target = serializers.FloatField(default=DEFAULT_TARGET, help_text="The most that may be wrongly cleared, to 0.5.")
    harmless = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="By default, the classes whose names say so."
    )

    def validate_target(self, target: float) -> float:
        if not 0.001 <= target <= 0.5:  # unlike min_value, this refuses NaN
            raise serializers.ValidationError("Give a share from 0.001 to 0.5.")
        return target


class ClearingStepSerializer(serializers.Serializer):
    risk = serializers.CharField(source="kind.risk", help_text="Empty for unflagged traces.")
    severity = serializers.IntegerField(
        source="kind.severity", help_text="0 for unflagged, and 2 for low to 4 for high."
    )
    labels = serializers.IntegerField(source="rate.size")
    faulty = serializers.FloatField(source="rate.share")
    bound = serializers.FloatField(source="rate.bound")
    passed = serializers.BooleanField()


class ClearingEstimateSerializer(ClearingGoalSerializer):
    labels = serializers.IntegerField()
    open = serializers.IntegerField(help_text="Open traces among those that the study was drawn from.")
    clearable = serializers.IntegerField()
    spot_checks = serializers.IntegerField(help_text="How many of them would be reopened for a person.")
    saved = serializers.FloatField(help_text="The share of the open traces that nobody would need to read.")
    bound = serializers.FloatField(allow_null=True, help_text=actions.CAVEAT)
    new_kinds_bound = serializers.FloatField(allow_null=True, help_text="The same for new kinds of task.")
    labels_needed = serializers.IntegerField(allow_null=True)
    obstacle = serializers.CharField(help_text="Why nothing can be cleared, if that is so.")
    steps = ClearingStepSerializer(many=True, help_text="Each one's figures include the kinds before it.")


class ClearingSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="clearing.pk")
    target = serializers.FloatField(source="clearing.target")
    bound = serializers.FloatField(source="clearing.bound", help_text=actions.CAVEAT)
    harmless = serializers.ListField(source="clearing.harmless", child=serializers.CharField())
    withdrawn = serializers.BooleanField(source="clearing.dismissal.undone")
    cleared = serializers.IntegerField(help_text="Traces that are still cleared.")
    waiting = serializers.IntegerField(help_text="Spot checks that nobody has settled.")
    right = serializers.IntegerField(help_text="Spot checks that were dismissed.")
    wrong = serializers.IntegerField(help_text="Spot checks that were confirmed.")
    failing = serializers.BooleanField(help_text="Whether they show that the target is missed.")
