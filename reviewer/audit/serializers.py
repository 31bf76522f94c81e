from rest_framework import serializers


class NewAuditSerializer(serializers.Serializer):
    codebook = serializers.CharField(help_text="NAME or NAME@VERSION. It is locked.")
    factors = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Further factors, each as PATH or NAME=PATH."
    )
    override = serializers.BooleanField(default=False, help_text="Lock it even if it is not blind to treatment.")


class ListedAuditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    codebook = serializers.CharField(source="codebook.reference")
    filter = serializers.CharField()
    factors = serializers.DictField(child=serializers.CharField())
    read = serializers.IntegerField()
    total = serializers.IntegerField()
    created = serializers.DateTimeField()
    finished = serializers.DateTimeField(allow_null=True)


class AuditSerializer(ListedAuditSerializer):
    state = serializers.CharField(help_text="queued, running, done or failed.")
    overridden_leaks = serializers.ListField(source="codebook.overridden_leaks", child=serializers.CharField())
    report = serializers.DictField(allow_null=True, help_text="As `tracejury audit --json` prints it, once done.")


class AuditGroupSerializer(serializers.Serializer):
    title = serializers.CharField()
    requests = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="The trace ids of each request."
    )


class AuditReviewersSerializer(serializers.Serializer):
    reviewers = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default, every member with the reviewer role."
    )


class AuditStudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    items = serializers.IntegerField(source="items.count")
