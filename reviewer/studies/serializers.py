from copy import deepcopy

from django.http import QueryDict
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ingest.trace import Json
from reviewer.models import Study
from reviewer.models.studies import PoolMember
from reviewer.studies.actions import labelling
from reviewer.studies.actions.design import progress_of
from reviewer.studies.design import RULES, Design, Method
from reviewer.studies.exposure import SENTENCES, describe
from reviewer.traces.query import NAMES, only_filters


class DesignSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        fields = deepcopy(RULES)
        for name, field in fields.items():
            if field.required and hasattr(Design, name):
                field.required = False
                field.default = getattr(Design, name)
        return fields

    def validate_filter(self, text: str) -> str:
        # A misspelt name would silently select every trace.
        query = QueryDict(text.removeprefix("?"))
        unknown = [name for name in query if name not in NAMES]
        if unknown:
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
        return describe(place.exposure, SENTENCES)


class StudyNameSerializer(serializers.Serializer):
    name = deepcopy(RULES["name"])


class WaitQuery(serializers.Serializer):
    wait = serializers.BooleanField(
        default=True, help_text="If false, a large study answers 202 once it is drawn, and a worker stores its items."
    )


class StartingSerializer(serializers.Serializer):
    ready = serializers.IntegerField(help_text="How many of its items are stored.")
    total = serializers.IntegerField()
    error = serializers.CharField(help_text="Why it could not start. Empty while it is under way.")


class StudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    codebook = serializers.CharField(source="codebook.reference")
    items = serializers.IntegerField(source="design.items")
    seats = serializers.IntegerField()
    closed = serializers.DateTimeField(allow_null=True)
    starting = serializers.SerializerMethodField(help_text="Null once the study has started.")

    @extend_schema_field(StartingSerializer(allow_null=True))
    def get_starting(self, study: Study) -> Json | None:
        return progress_of(study)


class StudyDetailSerializer(StudySerializer):
    reviewers = ReviewerSerializer(source="places", many=True)
    design = DrawSerializer(
        source="shown_design", allow_null=True, help_text="Null while you are blinded, or it is starting."
    )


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
