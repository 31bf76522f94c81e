from typing import Any

from django import forms

from reviewer.models import Member, Role

USUAL_MARGIN = 5


class Size(forms.TypedChoiceField):
    """The count that was shown is the one drawn, even if the judge has answered more since."""

    def valid_value(self, value: str) -> bool:
        return value.isascii() and value.isdigit() and len(value) < 8 and int(value) > 0


class CheckForm(forms.Form):
    size = Size(label="How closely", coerce=int)
    reviewers = forms.MultipleChoiceField(
        label="Who labels", required=False, widget=forms.CheckboxSelectMultiple({"class": "segmented"})
    )

    def __init__(self, data: Any, lead: Member, sizes: dict[int, int]) -> None:
        roles = dict(lead.project.members.order_by("user__username").values_list("user__username", "role"))
        # They have seen no answer of the judge's, which a lead has.
        unexposed = [name for name, role in roles.items() if role == Role.REVIEWER]
        super().__init__(data, initial={"size": sizes[USUAL_MARGIN], "reviewers": unexposed or [lead.user.username]})
        fields: Any = self.fields
        margins = {size: margin for margin, size in sizes.items()}
        fields["size"].choices = [(size, f"±{margin} points: {size:,} traces") for size, margin in margins.items()]
        fields["reviewers"].choices = [(name, name) for name in roles]
