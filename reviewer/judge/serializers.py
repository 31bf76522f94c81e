from rest_framework import serializers

from reviewer.judge import actions
from reviewer.judge.forms import MAX_AT_ONCE, MAX_CAP, MAX_WINDOW
from reviewer.models.judge import JudgeRun, Verdict
from reviewer.studies.serializers import DesignSerializer
from scoring.judge.meter import DEFAULT_CAP
from scoring.judge.verdicts import SETTINGS
from scoring.judge.windows import DEFAULT_WINDOW, MIN_WINDOW


class JudgeEndpointSerializer(serializers.Serializer):
    url = serializers.CharField(max_length=500, allow_blank=True, help_text="Empty switches the judge off.")
    model = serializers.CharField(max_length=200, allow_blank=True, default="")
    window = serializers.IntegerField(min_value=MIN_WINDOW, max_value=MAX_WINDOW, default=DEFAULT_WINDOW)
    token_cap = serializers.IntegerField(min_value=0, max_value=MAX_CAP, default=DEFAULT_CAP)
    at_once = serializers.IntegerField(min_value=1, max_value=MAX_AT_ONCE, required=False)
    tokens_spent = serializers.IntegerField(read_only=True)


class NewJudgeRunSerializer(serializers.Serializer):
    setting = serializers.ChoiceField(list(SETTINGS), default="fine")
    among = serializers.ChoiceField(list(actions.AMONG), default="all")
    limit = serializers.IntegerField(
        min_value=1, max_value=actions.MAX_TRACES, required=False, help_text="Default: 100, or with a codebook all."
    )
    add_findings = serializers.BooleanField(default=False)
    codebook = serializers.CharField(default="", allow_blank=True, help_text="NAME or NAME@VERSION. It gets locked.")
    filter = serializers.CharField(default="", allow_blank=True, help_text="A triage query.")
    follow = serializers.BooleanField(default=False, help_text="Go on with new traces that match the filter.")
    trial = serializers.BooleanField(default=False, help_text="Wait after ten traces, until told to go on.")

    def validate_filter(self, text: str) -> str:
        return DesignSerializer().validate_filter(text)


class JudgeRunSerializer(serializers.ModelSerializer):
    total = serializers.IntegerField()
    done = serializers.IntegerField()
    errored = serializers.IntegerField(source="errors")
    retrying = serializers.IntegerField()
    state = serializers.CharField(help_text="running, tried (after a trial), stopped, done, or failed: only errors.")
    codebook = serializers.CharField(source="codebook.reference", allow_null=True)

    class Meta:
        model = JudgeRun
        fields = ["id", "model", "setting", "study", "add_findings", "total", "done", "errored", "stopped", "created"]
        fields += ["state", "retrying", "codebook", "filter", "follow"]


class JudgeAnswerSerializer(serializers.Serializer):
    question = serializers.CharField()
    answer = serializers.JSONField(allow_null=True)
    reason = serializers.CharField()
    quote = serializers.CharField()
    step = serializers.IntegerField(allow_null=True)


class JudgeVerdictSerializer(serializers.ModelSerializer):
    answers = JudgeAnswerSerializer(many=True)
    failed = serializers.SerializerMethodField()

    class Meta:
        model = Verdict
        fields = ["trace", "failed", "label", "step", "note", "quote", "answers"]

    def get_failed(self, verdict: Verdict) -> bool:
        return verdict.state == Verdict.State.ERRORED


class RunButtonSerializer(serializers.Serializer):
    """A button sends its name alone. Resume and Retry send nothing."""

    stop = serializers.CharField(required=False, allow_blank=True)
    go_on = serializers.CharField(required=False, allow_blank=True)
    unfollow = serializers.CharField(required=False, allow_blank=True)
