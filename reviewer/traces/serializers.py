"""The parameters that select and count traces, for pages and the API alike."""

from rest_framework import serializers

from reviewer.models.triage import State
from scoring.findings import Severity

MAX_ID = 2**63 - 1
MAX_VALUES = 50
ANY_STATE = "any"
ME, NOBODY = "@me", "@nobody"


def _several(child: serializers.Field, text: str) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=MAX_VALUES, required=False, help_text=text)


def _names(text: str) -> serializers.ListField:
    return _several(serializers.CharField(max_length=300, trim_whitespace=False), text)


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID)


def group_key() -> serializers.RegexField:
    return serializers.RegexField(r"^.+:[0-9a-f]{32}$", max_length=200)


def _switch(text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, allow_null=True, help_text=text)


class TraceQuery(serializers.Serializer):
    """Every parameter must hold. One that is repeated holds when any of its values does."""

    q = serializers.CharField(max_length=300, required=False, help_text='Words, "a phrase", prefix* and -without.')
    state = _several(serializers.ChoiceField([*State.values, ANY_STATE]), "Where the trace stands in triage.")
    risk = _names("Has a finding of this risk, above `info`.")
    severity = _several(serializers.ChoiceField([level.name for level in Severity][1:]), "Of its worst finding.")
    detector = _names("Has a finding from this detector.")
    tool = _names("Called this tool.")
    model = _names("The agent's model.")
    upload = _several(_id(), "An upload's id.")
    meta = _names("`key=value` in `metadata`, `treatment.key=value` or `labels.key=value`. Each key must hold.")
    assignee = _names(f"A username, `{ME}` or `{NOBODY}`.")
    tag = _names("Has this tag.")
    since = serializers.DateTimeField(required=False, help_text="Stored at or after this date or time.")
    before = serializers.DateTimeField(required=False, help_text="Stored before this date or time.")
    flagged = _switch("Has a finding above `info`.")
    errored = _switch("A detector failed on it.")
    new = _switch("Stored since your last visit to triage.")
    group = _several(group_key(), "Is listed under this risk and quote, by the key that the list of groups gives.")
    like = _several(_id(), "Is listed under the same finding as the trace with this id.")
    where = _several(
        serializers.CharField(max_length=600),
        "`FIELD<op>VALUE`, with `=`, `!=`, `<`, `<=`, `>` or `>=`. Each must hold. A field is one of a row's, "
        "a dotted path under `task`, `labels`, `treatment` or `metadata`, or `judge.RUN.QUESTION`.",
    )
    sort = serializers.CharField(max_length=300, required=False, help_text="A field, or `-FIELD` for largest first.")
    column = _names("A field to show in the list. The API adds it to each row, under its name.")


class CountQuery(serializers.Serializer):
    by = serializers.ChoiceField(["risk", "severity", "detector", "tool", "model", "upload", "meta", "assignee", "tag"])
    find = serializers.CharField(
        max_length=300, default="", allow_blank=True, help_text="Only tools, models, metadata or tags that hold this."
    )
    exact = serializers.BooleanField(default=False, help_text="Count every trace, however long that takes.")
