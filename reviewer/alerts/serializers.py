from rest_framework import serializers

from reviewer.models.alerts import Alert

LONGEST_QUERY = 4000


class NewAlertSerializer(serializers.Serializer):
    url = serializers.CharField(max_length=2000, help_text="Its host must be in TRACEJURY_WEBHOOK_HOSTS.")
    query = serializers.CharField(
        max_length=LONGEST_QUERY, default="", allow_blank=True, help_text="A triage query. Empty for every trace."
    )
    about = serializers.ChoiceField(Alert.About.values, default=Alert.About.VIEW, help_text="`gate` takes no query.")
    name = serializers.CharField(max_length=100, default="", allow_blank=True)
    with_text = serializers.BooleanField(default=False, help_text="Quote traces, with their secrets masked.")


class AddedAlertSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    secret = serializers.CharField(help_text="Signs each message, as Standard Webhooks describes.")


class DeliverySerializer(serializers.Serializer):
    id = serializers.CharField(source="webhook_id")
    created = serializers.DateTimeField()
    is_test = serializers.BooleanField()
    count = serializers.IntegerField(help_text="How many of its traces you may see.")
    state = serializers.CharField(help_text="`waiting`, `sent`, `failed` or `dropped`.")
    attempts = serializers.IntegerField()
    result = serializers.CharField()
    next_attempt = serializers.DateTimeField(allow_null=True)


class AlertSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="alert.pk")
    name = serializers.CharField(source="alert")
    about = serializers.CharField(source="alert.about")
    query = serializers.CharField(source="alert.query")
    host = serializers.CharField(source="alert.host")
    with_text = serializers.BooleanField(source="alert.with_text")
    author = serializers.CharField(source="alert.author.username")
    stopped = serializers.CharField(help_text="Why it sends nothing. Empty while it works.")
    deliveries = DeliverySerializer(many=True)
