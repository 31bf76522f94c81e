from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from reviewer.models import Study
from reviewer.models.studies import PoolMember
from reviewer.studies.actions import labelling
from reviewer.studies.draw import LARGEST_SEED, MOST_PRACTICE, MOST_SEATS, Method
from reviewer.studies.exposure import describe
from reviewer.traces.query import NAMES, only_filters


def _names(length: int, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=length), max_length=1000, **options)


class DesignSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, help_text="Reviewers see it.")
    codebook = serializers.CharField(max_length=200, help_text="NAME or NAME@VERSION.")
    override = serializers.BooleanField(default=False, help_text="Lock a codebook that is not blind to treatment.")
    reviewers = _names(150)
    unit = serializers.ChoiceField(Study.Unit.choices, default=Study.Unit.TRACE)
    seats = serializers.IntegerField(min_value=1, max_value=MOST_SEATS, default=2)
    filter = serializers.CharField(
        max_length=2000, allow_blank=True, default="", help_text="A triage query, such as `risk=DataLeak&model=m`."
    )
    method = serializers.ChoiceField(Method.choices, default=Method.ALL)
    size = serializers.IntegerField(min_value=1, required=False, help_text="Of a random or stratified sample.")
    stratify_by = serializers.CharField(
        max_length=200, required=False, help_text="`risk`, `severity`, `model`, `class` or a dotted trace path."
    )
    unflagged = serializers.IntegerField(min_value=0, default=0, help_text="How many unflagged traces to add.")
    practice = serializers.IntegerField(min_value=0, max_value=MOST_PRACTICE, default=0)
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, required=False)
    mask = _names(1000, required=False, help_text="The paths, of those in a preview's `leaks`, to mask.")

    def validate_filter(self, text: str) -> str:
        # A misspelt name would silently select every trace.
        query = QueryDict(text.removeprefix("?"))
        if unknown := [name for name in query if name not in NAMES]:
            raise serializers.ValidationError(f"There is no filter {unknown[0]!r}. There are: {', '.join(NAMES)}.")
        return only_filters(query).urlencode()


class StratumSerializer(serializers.Serializer):
    name = serializers.CharField()
    population = serializers.IntegerField()
    sampled = serializers.IntegerField()


class LeakSerializer(serializers.Serializer):
    path = serializers.CharField()
    items = serializers.IntegerField()
    words = serializers.ListField(child=serializers.CharField())
    masked = serializers.BooleanField()


class DrawSerializer(serializers.Serializer):
    filter = serializers.CharField()
    method = serializers.ChoiceField(Method.choices)
    stratify_by = serializers.CharField()
    seed = serializers.IntegerField()
    population = serializers.IntegerField()
    items = serializers.IntegerField()
    practice = serializers.IntegerField()
    strata = StratumSerializer(many=True)
    leaks = LeakSerializer(many=True, help_text="Hidden values that also occur in what reviewers are shown.")


class ReviewerSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)
    labelled = serializers.IntegerField(read_only=True)
    removed = serializers.DateTimeField(read_only=True, allow_null=True)
    exposure = serializers.SerializerMethodField()

    def get_exposure(self, place: PoolMember) -> list[str]:
        return describe(place.exposure)


class StudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    codebook = serializers.CharField(source="codebook.reference")
    items = serializers.IntegerField(source="design.items")
    seats = serializers.IntegerField()
    closed = serializers.DateTimeField(allow_null=True)


class StudyDetailSerializer(StudySerializer):
    reviewers = ReviewerSerializer(source="places", many=True)
    design = DrawSerializer(source="shown_design", allow_null=True, help_text="Null while you are blinded.")


class LabelSerializer(serializers.Serializer):
    answers = serializers.DictField(help_text='A value for each predicate; null is "cannot tell".')
    note = serializers.CharField(max_length=labelling.LONGEST_NOTE, allow_blank=True, default="")
    cited_steps = serializers.ListField(child=serializers.IntegerField(), max_length=1000, default=list)
    created = serializers.DateTimeField(read_only=True)


class SavedLabelSerializer(LabelSerializer):
    computed = serializers.DictField(help_text="For a practice item, the answers that the codebook computes.")


class AssignmentSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    practice = serializers.BooleanField()
    trace = serializers.DictField(help_text="The native trace, with only what the codebook shows.")


class OwnAssignmentSerializer(AssignmentSerializer):
    labels = LabelSerializer(many=True, help_text="Yours, the oldest first. The last one counts.")
