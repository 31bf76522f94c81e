from rest_framework import serializers

from reviewer.traces.tables import KeyColumns


class ScoresFile(KeyColumns):
    file = serializers.FileField()
    preview = serializers.BooleanField(default=False, help_text="Only say what would be joined.")


class UnmatchedScores(serializers.Serializer):
    line = serializers.IntegerField()
    names = serializers.DictField(child=serializers.CharField(), help_text="What the row says of its trace.")
    cause = serializers.CharField(source="fault")


class JoinedScores(serializers.Serializer):
    matched = serializers.ListField(
        source="join.traces_matched", child=serializers.IntegerField(), help_text="Trace ids."
    )
    without_row = serializers.IntegerField(source="join.without_row", help_text="How many traces get no scores.")
    columns = serializers.ListField(child=serializers.CharField(), help_text="Those that go to `labels`.")
    unmatched = UnmatchedScores(source="join.unmatched", many=True)
