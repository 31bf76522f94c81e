"""The options of an export, read alike from the page's form and from the API's query string."""

from typing import Any

from rest_framework import serializers


class BundleQuery(serializers.Serializer):
    redact = serializers.BooleanField(default=False, help_text="Replace detected secrets and personal data.")
    test_percent = serializers.IntegerField(
        min_value=0, max_value=99, default=0, help_text="The share of groups that go to the test split."
    )
    group_by = serializers.CharField(
        max_length=200, default="", help_text="A dotted path in the trace. By default task.id, else the stimulus."
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**32, default=0, help_text="Another seed, another split.")


class ExportQuery(BundleQuery):
    preset = serializers.ChoiceField(["native", "training"], default="native")
    split = serializers.ChoiceField(["train", "test"], default="", help_text="Only this side of the split.")

    def get_fields(self) -> dict[str, Any]:
        only = serializers.ListField(child=serializers.CharField(), default=list, help_text="Only these labels.")
        return super().get_fields() | {"class": only}
