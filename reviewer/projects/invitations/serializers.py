from rest_framework import serializers

from reviewer.models import Role


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, default=Role.REVIEWER, write_only=True)
    url = serializers.URLField(read_only=True, help_text="It works once, within a week.")
