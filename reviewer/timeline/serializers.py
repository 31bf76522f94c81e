"""The shapes of a person's finding and comment, checked alike for the page and the API."""

from rest_framework import serializers

from reviewer.web.validation import PlainWords
from scoring.findings import Severity

LONGEST_NOTE = 2000


class SpanSerializer(serializers.Serializer):
    pointer = serializers.RegexField("^/", max_length=2000, trim_whitespace=False)
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=1)


class SelectionSerializer(serializers.Serializer):
    """Text that was selected in the page: a card's key, one of its fields, and a range of that field."""

    card = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    field = serializers.IntegerField(default=0)
    start = serializers.IntegerField(default=0)
    stop = serializers.IntegerField(default=0)


class FindingTextSerializer(serializers.Serializer):
    risk = PlainWords(max_length=100, help_text="From the catalogue, or in your own words.")
    severity = serializers.ChoiceField([severity.name for severity in Severity])
    explanation = serializers.CharField(max_length=LONGEST_NOTE)


class PageFindingSerializer(FindingTextSerializer):
    """The page offers the catalogue, and a box for a name to take its place."""

    own_name = PlainWords(max_length=100, default="", allow_blank=True)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        attrs["risk"] = attrs.pop("own_name") or attrs["risk"]
        return attrs


class NewFindingSerializer(FindingTextSerializer):
    evidence = serializers.ListField(
        child=SpanSerializer(), min_length=1, max_length=10, help_text="Where the fault shows, then any sources."
    )


class CommentTextSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_NOTE)


class NewCommentSerializer(CommentTextSerializer):
    evidence = serializers.ListField(child=SpanSerializer(), min_length=1, max_length=1)


class CommentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    trace = serializers.IntegerField(source="trace_id", help_text="The revision that it is on.")
    author = serializers.CharField()
    text = serializers.CharField()
    evidence = SpanSerializer(many=True, source="spans")
    created = serializers.DateTimeField()


class TraceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    risk = serializers.CharField(allow_null=True)
    trace = serializers.DictField(help_text="The native trace.")
    findings = serializers.ListField(child=serializers.DictField())
    detector_errors = serializers.ListField(child=serializers.DictField(), help_text="Detectors that failed on it.")
    comments = CommentSerializer(many=True)


class AlignmentSerializer(serializers.Serializer):
    first_difference = serializers.IntegerField(allow_null=True, help_text="An index into `rows`.")
    rows = serializers.ListField(
        child=serializers.DictField(), help_text="`left` and `right` are JSON Pointers or null; `difference` is text."
    )
