from rest_framework import serializers

from reviewer.notes.reading import Kind
from reviewer.web.validation import PlainWords
from scoring.codebooks.tables import MAX_NAME

LONGEST_THEME = 150
MOST_AT_ONCE = 1000


class NoteQuery(serializers.Serializer):
    q = serializers.CharField(required=False, max_length=500, help_text="Words in a note, its title or its quote.")
    kind = serializers.ChoiceField(Kind.choices, required=False)
    author = serializers.CharField(required=False)
    theme = serializers.CharField(required=False)
    themed = serializers.BooleanField(default=None, allow_null=True, help_text="Whether it is in any theme.")
    page = serializers.IntegerField(default=1, min_value=1)


class NoteExportQuery(NoteQuery):
    file = serializers.ChoiceField(["csv", "jsonl"], default="csv")


class NoteSerializer(serializers.Serializer):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Kind.choices)
    title = serializers.CharField(help_text="A finding's name, a tag, or the act that a triage note came with.")
    text = serializers.CharField()
    quote = serializers.CharField()
    theme = serializers.CharField()
    author = serializers.CharField()
    created = serializers.DateTimeField(allow_null=True)
    trace = serializers.IntegerField(source="trace_id", help_text="The first, if it is on several.")
    trace_name = serializers.CharField()
    traces = serializers.IntegerField(help_text="How many it is on.")
    step = serializers.IntegerField(allow_null=True)
    url = serializers.CharField(help_text="The path of its trace's page, at its step.")


class NotePageSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    themes = serializers.DictField(child=serializers.IntegerField(), help_text="Each one's notes, whatever the query.")
    results = NoteSerializer(many=True)


class GroupingSerializer(serializers.Serializer):
    notes = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=MOST_AT_ONCE,
        error_messages={"required": "Tick some notes first."},
    )
    theme = PlainWords(max_length=LONGEST_THEME, allow_blank=True, help_text="Empty takes them out of their themes.")


class RenamingSerializer(serializers.Serializer):
    theme = serializers.CharField()
    name = PlainWords(max_length=LONGEST_THEME, allow_blank=True, help_text="Empty removes the theme.")


class DraftingSerializer(serializers.Serializer):
    name = PlainWords(max_length=MAX_NAME, default="", allow_blank=True, help_text="By default, `themes`.")
