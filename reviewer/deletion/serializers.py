from rest_framework import serializers

from reviewer.web.validation import AsTyped


class ProjectNameSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The project's name, to confirm.")


class TypedNameSerializer(serializers.Serializer):
    """The page's, where an empty name is only a wrong one."""

    name = AsTyped()


class StayingSerializer(serializers.Serializer):
    """How many traces the page said would stay."""

    staying = serializers.IntegerField(min_value=0, default=0)
