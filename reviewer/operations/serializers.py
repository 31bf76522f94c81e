from rest_framework import serializers

from ingest.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "handler", "project", "queue", "strikes", "error", "failed"]
