"""What the results API takes and gives."""

from rest_framework import serializers as s

from reviewer.results.forms import LONGEST_REASON
from reviewer.traces.tables import KeyColumns, column_field


class Verdict(s.Serializer):
    answers = s.DictField(help_text='A value for each predicate; null is "cannot tell".')
    reason = s.CharField(max_length=LONGEST_REASON)


class Adjudicated(s.Serializer):
    item = s.IntegerField()
    consensus = s.CharField()


class LabelFile(KeyColumns):
    file = s.FileField()
    rater = s.CharField(max_length=150, default="", help_text="For rows that name none. By default, the file's name.")
    preview = s.BooleanField(default=False, help_text="Only say what would be imported.")
    label_column = column_field("the class")
    rater_column = column_field("who gave it")
    note_column = column_field("their note")


class UnmatchedRow(s.Serializer):
    line = s.IntegerField()
    id = s.CharField()
    cause = s.CharField(source="fault")


class ImportedLabels(s.Serializer):
    new = s.IntegerField(source="new_count")
    unchanged = s.IntegerField()
    unmatched = UnmatchedRow(many=True)
    other_classes = s.ListField(child=s.CharField(), help_text="Labels that the codebook lacks, kept as written.")
    unlabelled = s.ListField(child=s.IntegerField(), help_text="The items that no row reaches.")
    number = s.IntegerField(allow_null=True, help_text="The import's, to withdraw it by. Null if nothing was stored.")


class PastImport(s.Serializer):
    number = s.IntegerField()
    at = s.DateTimeField(allow_null=True)
    raters = s.ListField(child=s.CharField())
    labels = s.IntegerField()
    withdrawn = s.BooleanField()


class Coefficient(s.Serializer):
    value = s.FloatField(allow_null=True)
    low = s.FloatField(allow_null=True)
    high = s.FloatField(allow_null=True)
    why = s.CharField(allow_blank=True, help_text="Why the value or its 95% interval is missing.")


class Measure(s.Serializer):
    name = s.CharField()
    id = s.CharField(required=False, help_text="The predicate's, for a question.")
    items = s.IntegerField()
    statistics = s.DictField(child=Coefficient())


class DisputedItem(s.Serializer):
    item = s.IntegerField()
    trace = s.IntegerField(allow_null=True, help_text="Null once it is deleted.")
    classes = s.DictField(child=s.CharField(), help_text="By reviewer.")
    consensus = s.CharField(allow_null=True)
    codebook = s.CharField(allow_null=True)
    adjudicated = s.BooleanField()


class Concordance(s.Serializer):
    items = s.IntegerField()
    single_rated = s.BooleanField()
    raw_agreement = s.FloatField(allow_null=True)
    cohen_kappa = s.FloatField(allow_null=True)
    fleiss_kappa = s.FloatField(allow_null=True)
    krippendorff_alpha = s.FloatField(allow_null=True)
    gwet_ac1 = s.FloatField(allow_null=True)
    disagreements = DisputedItem(many=True)
    codebook_mismatches = DisputedItem(many=True)
    counts = s.DictField(child=s.IntegerField())
    overall = Measure()
    by_class = Measure(many=True)
    by_question = Measure(many=True)
    comparisons = Measure(many=True, help_text="The consensus against the codebook and each other source.")
    shares = s.ListField(child=s.DictField(), help_text="{class, items, share, low, high}, by the sampling weights.")
    matrices = s.ListField(
        child=s.DictField(), help_text="{down, across, rows, columns, cells: [{row, column, items}]}"
    )
    log_head = s.CharField()
