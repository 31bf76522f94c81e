from rest_framework import serializers


class ProjectNameSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The project's name, to confirm.")
