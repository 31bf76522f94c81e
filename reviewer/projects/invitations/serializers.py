from rest_framework import serializers

from reviewer.models import Role


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, default=Role.REVIEWER, write_only=True)
    invitee = serializers.CharField(
        max_length=150, default="", allow_blank=True, write_only=True, help_text="Whom it is for. Only leads see this."
    )
    url = serializers.URLField(read_only=True, help_text="It works once, within a week.")
