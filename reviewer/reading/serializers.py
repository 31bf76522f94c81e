from rest_framework import serializers


class OutcomeSerializer(serializers.Serializer):
    path = serializers.CharField(
        max_length=200,
        allow_blank=True,
        help_text="A dotted path under `labels`, or empty for the source's own verdict.",
    )
    catching_up = serializers.BooleanField(read_only=True, help_text="Some traces still show the earlier outcome.")


class RereadTraceSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="trace_id")
    replaces = serializers.IntegerField(source="trace.replaces_id", allow_null=True)
    changes = serializers.DictField(child=serializers.ListField(), help_text="Each field's value before and after.")
    error = serializers.CharField(allow_blank=True, help_text="Why it could not be read, and stays as it was.")


class RereadingSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["none", "running", "done", "failed"])
    percent = serializers.IntegerField(default=0)
    changed = serializers.IntegerField(default=0)
    unreadable = serializers.IntegerField(default=0)
    traces = RereadTraceSerializer(many=True, help_text="The first hundred, the unreadable ones first.")
