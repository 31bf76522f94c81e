"""What triage takes and gives. Pages and the API spell an act alike."""

from typing import Any

from rest_framework import serializers

from reviewer.models.triage import State
from reviewer.traces import rows
from reviewer.traces.conditions import OPERATORS
from reviewer.traces.serializers import MAX_ID, MAX_VALUES, group_key
from reviewer.triage.actions import ACTS

MAX_SELECTION = 1000
NOTE_LENGTH = 4000


def _newest(what: str) -> serializers.IntegerField:
    help_text = f"As last read. The act leaves out traces {what} since."
    return serializers.IntegerField(min_value=0, max_value=MAX_ID, required=False, help_text=help_text)


class SightSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="Send it back with an act of triage.")
    newest = serializers.IntegerField(help_text="Likewise.")
    newest_finding = serializers.IntegerField(help_text="Likewise.")


class ActSerializer(serializers.Serializer):
    """Exactly one of `state`, `assignee`, `tag` and `untag`."""

    state = serializers.ChoiceField(State.values, required=False)
    assignee = serializers.CharField(max_length=150, required=False, allow_blank=True, help_text="Blank for nobody.")
    tag = serializers.CharField(max_length=50, required=False)
    untag = serializers.CharField(max_length=50, required=False)
    note = serializers.CharField(max_length=NOTE_LENGTH, default="", allow_blank=True)
    version = serializers.IntegerField(
        min_value=0,
        max_value=MAX_ID,
        required=False,
        help_text="As last read. Without it, the act cannot replace anybody else's decision or assignment.",
    )
    newest = _newest("that were stored")
    newest_finding = _newest("that have gained a finding")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if sum(kind in data for kind in ACTS) != 1:
            raise serializers.ValidationError("Give exactly one of state, assignee, tag and untag.")
        return data


class BulkActSerializer(ActSerializer):
    traces = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), max_length=MAX_SELECTION, required=False
    )
    all = serializers.BooleanField(default=False, help_text="Act on every trace that the query string selects.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not (data["all"] or data.get("traces") or data.get("groups")):
            raise serializers.ValidationError("Choose some traces, or all that the filter selects.")
        return super().validate(data)


class TraceRowSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField(source="trace.external_id", allow_blank=True)
    risk = serializers.SerializerMethodField()
    url = serializers.CharField()
    severity = serializers.CharField(allow_null=True)
    quote = serializers.CharField(allow_blank=True)
    errored = serializers.BooleanField()
    state = serializers.CharField()
    assignee = serializers.CharField(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())
    name = serializers.CharField(help_text="Its id, or else its file and position.")
    first_words = serializers.CharField(allow_blank=True, help_text="Of its task.")
    noted = serializers.BooleanField(help_text="It has a comment, or a note of triage.")
    model = serializers.SerializerMethodField()
    task = serializers.CharField(source="trace.task", allow_null=True)
    outcome = serializers.FloatField(source="trace.outcome", allow_null=True)
    steps = serializers.IntegerField(source="trace.steps")
    tool_calls = serializers.IntegerField(source="trace.tool_calls", allow_null=True)
    failed_calls = serializers.IntegerField(source="trace.failed_calls", allow_null=True)
    tokens = serializers.IntegerField(source="trace.tokens", allow_null=True)
    cost = serializers.FloatField(source="trace.cost", allow_null=True, help_text="In US dollars.")
    seconds = serializers.FloatField(source="trace.seconds", allow_null=True)
    started = serializers.DateTimeField(source="trace.started", allow_null=True)
    partly_read = serializers.BooleanField(source="trace.partly_read", allow_null=True)

    def get_model(self, row: rows.Row) -> str | None:
        return row.trace.model or None

    def get_risk(self, row: rows.Row) -> str | None:
        return row.trace.risk or None


class TracePageSerializer(SightSerializer):
    results = TraceRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    catching_up = serializers.BooleanField(help_text="Until false, `q`, `tool` and `meta` may miss recent traces.")


class ChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    author = serializers.CharField(allow_null=True)
    kind = serializers.CharField()
    value = serializers.CharField(allow_blank=True)
    note = serializers.CharField(allow_blank=True)
    count = serializers.IntegerField(help_text="How many traces it reached.")
    created = serializers.DateTimeField()
    undone = serializers.BooleanField()


class StandingSerializer(SightSerializer):
    state = serializers.CharField(source="row.state")
    assignee = serializers.CharField(source="row.assignee", allow_null=True)
    tags = serializers.ListField(source="row.tags", child=serializers.CharField())
    history = ChangeSerializer(many=True)


class ValueCountSerializer(serializers.Serializer):
    value = serializers.CharField()
    count = serializers.IntegerField()


class ValueCountsSerializer(serializers.Serializer):
    values = ValueCountSerializer(many=True)
    partial = serializers.BooleanField(help_text="Only the worst 10,000 were counted.")  # type: ignore[assignment]


class FindingGroupSerializer(serializers.Serializer):
    risk = serializers.CharField()
    quote = serializers.CharField(allow_blank=True)
    count = serializers.IntegerField()
    group = serializers.CharField(source="key", help_text="The value of `group` that selects it.")
    like = serializers.IntegerField(source="example", help_text="One of its traces, for `like`.")


class ListActSerializer(BulkActSerializer):
    groups = serializers.ListField(child=group_key(), max_length=MAX_VALUES, required=False)
    # How many traces the page said that the selection holds.
    shown = serializers.IntegerField(min_value=0, required=False)
    replace = serializers.BooleanField(default=False)


class ConditionSerializer(serializers.Serializer):
    field = serializers.CharField(max_length=300)
    operator = serializers.ChoiceField(OPERATORS)
    value = serializers.CharField(max_length=300, default="", allow_blank=True)


class SavedViewSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=60)
    query = serializers.CharField(max_length=4000, help_text="A query string, as the list of traces takes it.")
