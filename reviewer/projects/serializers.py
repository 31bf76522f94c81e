from rest_framework import serializers

from ingest.models import Project, Rejection, Upload
from reviewer.models import Role


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name"]


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices)


class BesideFileSerializer(serializers.Serializer):
    model = serializers.CharField(
        required=False, allow_blank=True, max_length=300, help_text="For traces that name none."
    )
    labels = serializers.FileField(
        required=False, help_text="A table, joined by trace id. Its other columns go to `labels`."
    )


class FileSerializer(BesideFileSerializer):
    file = serializers.FileField(allow_empty_file=True)


class RejectionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Rejection
        fields = ["member", "line", "cause"]


class UploadSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(Upload.STATES)
    rejections = RejectionSerializer(source="first_rejections", many=True, help_text="The first hundred.")
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="What readers left out, by kind.")

    class Meta:
        model = Upload
        fields = [
            *("id", "name", "state", "stored", "duplicates", "rejected", "scored", "errored"),
            *("error", "rejections", "skipped"),
        ]
