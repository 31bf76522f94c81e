from rest_framework import serializers

from reviewer.web.validation import AsTyped


class CodebookSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null for a shipped codebook that was never locked.")
    reference = serializers.CharField(help_text="NAME@VERSION.")
    name = serializers.CharField()
    version = serializers.CharField()
    state = serializers.CharField(help_text="shipped, draft or locked.")
    sha256 = serializers.CharField()
    locked_at = serializers.DateTimeField(allow_null=True)
    overridden_leaks = serializers.ListField(child=serializers.CharField())
    classes = serializers.ListField(source="parsed.classes", child=serializers.CharField())
    toml = serializers.CharField(source="source")


class CodebookTextSerializer(serializers.Serializer):
    toml = serializers.CharField(trim_whitespace=False)


class EditorSerializer(serializers.Serializer):
    source = AsTyped()  # type: ignore[assignment]
    # The hash of the text that the editor opened.
    replacing = AsTyped()


class CodebookFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class OneQuestionSerializer(serializers.Serializer):
    name = serializers.CharField()
    question = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField(), help_text="Each is a name, or `name: definition`.")
    guidance = serializers.CharField(allow_blank=True, default="")


class CodebookLockSerializer(serializers.Serializer):
    codebook = serializers.CharField(help_text="NAME for its newest version, or NAME@VERSION.")
    override = serializers.BooleanField(default=False, help_text="Lock it even if it is not blind to treatment.")


class CodebookProblemSerializer(serializers.Serializer):
    level = serializers.ChoiceField(["error", "leak", "warning"])
    message = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)


class TrialOutcomeSerializer(serializers.Serializer):
    name = serializers.CharField()
    traces = serializers.ListField(source="trace_ids", child=serializers.IntegerField())


class TrialSerializer(serializers.Serializer):
    tried = serializers.IntegerField()
    total = serializers.IntegerField()
    classes = TrialOutcomeSerializer(many=True)
    unclassified = TrialOutcomeSerializer(many=True, help_text="By the reason why no class can be computed.")
    violations = serializers.ListField(child=serializers.CharField())


class VersionPairSerializer(serializers.Serializer):
    old = serializers.CharField()
    new = serializers.CharField()
    after = serializers.IntegerField(min_value=0, max_value=2**62, default=0)


class ClassChangeSerializer(serializers.Serializer):
    trace = serializers.IntegerField(source="trace.pk")
    old = serializers.CharField(allow_null=True)
    new = serializers.CharField(allow_null=True)
    reviewer = serializers.CharField(allow_null=True, help_text="Whose answers these are. Null for the computed class.")


class VersionChangesSerializer(serializers.Serializer):
    differences = serializers.ListField(child=serializers.CharField())
    diff = serializers.CharField()
    changes = ClassChangeSerializer(many=True)
    compared = serializers.IntegerField()
    total = serializers.IntegerField()
    next = serializers.IntegerField(allow_null=True, help_text="Pass it as `after` to compare the next traces.")
