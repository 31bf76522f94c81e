from rest_framework import serializers

from reviewer.overview.serializers import Grouping

LONGEST_QUERY = 2_000


class ComparisonQuery(serializers.Serializer):
    a = serializers.CharField(max_length=LONGEST_QUERY, allow_blank=True, help_text="A triage query: the baseline.")
    b = serializers.CharField(max_length=LONGEST_QUERY, allow_blank=True, help_text="Another, to compare with it.")
    wait = serializers.BooleanField(
        default=True,
        help_text="With false, a worker counts more than 10,000 traces, and the answer is 202 until it has.",
    )


class Picked(Grouping):
    """The page suggests the sides that are not given."""

    a = serializers.CharField(max_length=LONGEST_QUERY, default="", allow_blank=True)
    b = serializers.CharField(max_length=LONGEST_QUERY, default="", allow_blank=True)


class DifferenceSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class ComparisonSerializer(serializers.Serializer):
    a = serializers.DictField(help_text="Its `traces`, `tasks`, `models` and mean `outcome`, and what was left out.")
    b = serializers.DictField()
    tasks = serializers.IntegerField(help_text="How many are on both sides.")
    better = serializers.IntegerField()
    worse = serializers.IntegerField()
    same = serializers.IntegerField()
    difference = DifferenceSerializer(help_text="The mean outcome of b less that of a, with a 95% interval over tasks.")
    traces_in_both = serializers.IntegerField()
    measures = serializers.ListField(child=serializers.DictField(), help_text="Outcome, each risk, steps and cost.")
    better_tasks = serializers.ListField(child=serializers.DictField())
    worse_tasks = serializers.ListField(child=serializers.DictField())
    counted = serializers.DateTimeField(required=False, help_text="When a worker counted it, if one did.")


class CountingSerializer(serializers.Serializer):
    percent = serializers.IntegerField()
