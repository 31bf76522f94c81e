from rest_framework import serializers as s


class SourceQuery(s.Serializer):
    source = s.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, max_length=500, help_text="judge:RUN, labels.KEY or codebook."
    )


class Estimate(s.Serializer):
    share = s.FloatField()
    low = s.FloatField()
    high = s.FloatField()


class Rate(s.Serializer):
    name = s.CharField(help_text="A class, or question=answer.")
    source_share = s.FloatField(allow_null=True, help_text="Of the units on which the source answered this.")
    precision = s.FloatField(allow_null=True)
    recall = s.FloatField(allow_null=True)
    people = Estimate(allow_null=True)
    corrected = Estimate(allow_null=True)


class MappedValue(s.Serializer):
    value = s.CharField()
    meaning = s.CharField(allow_null=True, help_text="The name of a rate. Null counts as no answer.")
    units = s.IntegerField()


class StudyRates(s.Serializer):
    population = s.IntegerField(help_text="The traces, or requests, that the study was drawn from.")
    labelled = s.IntegerField(help_text="The items that people labelled, without those used for tuning.")
    tuned = s.IntegerField()
    unanswered = s.IntegerField(help_text="The units of the population on which the source says nothing.")
    mapping = MappedValue(many=True, help_text="For labels.KEY: how its values are read.")
    rates = Rate(many=True)


class JudgeDisagreement(s.Serializer):
    item = s.IntegerField()
    trace = s.IntegerField()
    on = s.ListField(child=s.CharField(), help_text="The names of the rates on which they differ.")
    people = s.DictField(help_text="The answers of the adjudication, or else of each reviewer.")
    judge = s.DictField(help_text="Its answers.")
    reason = s.CharField()
    tuned = s.BooleanField()
