from typing import Any

from django import forms
from django.http import QueryDict

from reviewer.access import visible_uploads
from reviewer.models import Member
from reviewer.traces.tables import TableForm

MOST_UPLOADS = 100


class ScoresForm(TableForm):
    file = forms.FileField(
        label="File of scores",
        help_text="CSV or JSON Lines with the trace's id, and a model column where ids repeat. "
        "The other columns become labels. One such as resolved or reward is the outcome.",
    )
    upload = forms.ChoiceField(required=False, label="Traces")

    def __init__(self, lead: Member, *args: Any) -> None:
        super().__init__(*args)
        uploads = visible_uploads(lead).filter(stored__gt=0).order_by("-pk").values_list("pk", "name")
        fields: Any = self.fields
        fields["upload"].choices = [("", "All of the project's"), *uploads[:MOST_UPLOADS]]

    @property
    def query(self) -> QueryDict:
        query = QueryDict(mutable=True)
        if self.cleaned_data["upload"]:
            query["upload"] = self.cleaned_data["upload"]
        return query
