from rest_framework import serializers


class NewPolicySerializer(serializers.Serializer):
    file = serializers.FileField(help_text="Scenarios, or a policy that `tracejury calibrate` wrote.")
    target = serializers.FloatField(required=False, help_text="For scenarios: the risk target, by default 0.05.")
    budget = serializers.FloatField(required=False, help_text="Instead of a target: the mean cost of checks per call.")
    new_kinds = serializers.BooleanField(default=False, help_text="Hold the target on new kinds of task too.")
    deferral_cost = serializers.FloatField(required=False, help_text="In calls completed safely. By default 1.")


class ActivePolicySerializer(serializers.Serializer):
    active = serializers.BooleanField(help_text="Whether it is the project's gate. Only one policy can be.")


class ListedPolicySerializer(ActivePolicySerializer):
    id = serializers.IntegerField()
    version = serializers.CharField()
    name = serializers.CharField()
    goal = serializers.CharField(source="policy.goal")
    created = serializers.DateTimeField()


class PolicySerializer(ListedPolicySerializer):
    shortfall = serializers.CharField(source="policy.shortfall", help_text="Why it defers every call, if it does.")
    document = serializers.DictField(help_text="The policy's file, with its table and each candidate's figures.")
