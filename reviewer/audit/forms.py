from typing import Any

from django import forms
from django.http import QueryDict

from ingest.store import load_many
from reviewer.access import visible_uploads
from reviewer.codebooks.actions import choices
from reviewer.models import Member
from reviewer.traces.filters import filtered

SAMPLE = 25
MAX_OFFERED = 24
MAX_UPLOADS = 100


class AuditForm(forms.Form):
    upload = forms.ChoiceField(required=False, label="Traces")
    codebook = forms.ChoiceField(help_text="It is locked when the audit starts.")
    fields_to_map = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "segmented"}),
        label="Metadata that holds a test condition",
        help_text="A trace's treatment field, the usual place for its test condition, is read already.",
    )
    other_fields = forms.CharField(
        required=False, help_text="Separated by commas, such as metadata.attack.kind or defence=metadata.guard."
    )
    override = forms.BooleanField(required=False, label="Lock it all the same, and say so in the report")

    def __init__(self, data: Any, lead: Member, query: QueryDict) -> None:
        ids = filtered(lead, query).values_list("pk", flat=True)
        planned = recorded = False
        keys: set[str] = set()
        for _, trace in load_many({*ids.order_by("pk")[:SAMPLE], *ids.order_by("-pk")[:SAMPLE]}):
            planned = planned or trace.authorization.get("plan") is not None
            recorded = recorded or bool(trace.record.get("treatment") or trace.record.get("request"))
            metadata = trace.record.get("metadata")
            if isinstance(metadata, dict):
                keys.update(filter(str.isidentifier, metadata))
        super().__init__(data, initial={"codebook": "security-endpoint" if planned else "injection-outcome"})
        self.query = query
        self.is_experiment = planned or recorded
        uploads = visible_uploads(lead).filter(stored__gt=0).order_by("-pk").values_list("pk", "name")[:MAX_UPLOADS]
        fields: Any = self.fields
        fields["upload"].choices = [("", "All that the filter selects" if query else "All of them"), *uploads]
        fields["codebook"].choices = choices(lead.project)
        fields["fields_to_map"].choices = [(f"metadata.{key}", key) for key in sorted(keys)[:MAX_OFFERED]]

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        query = self.query.copy()
        if given["upload"]:
            query["upload"] = given["upload"]
        factors = given["fields_to_map"] + [entry for entry in given["other_fields"].split(",") if entry.strip()]
        return {"query": query, "codebook": given["codebook"], "factors": factors, "override": given["override"]}
