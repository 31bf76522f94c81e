from rest_framework import serializers


class Grouping(serializers.Serializer):
    by = serializers.CharField(max_length=300, default="", allow_blank=True)
