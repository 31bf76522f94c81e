from typing import Any

from django import forms

from reviewer.results.rates.sources import value_hash
from scoring.results.meanings import NO_ANSWER, SOMETHING_ELSE
from scoring.results.rates import Rates


class MeaningsForm(forms.Form):
    """A choice for each value of an earlier grader's label."""

    def __init__(self, data: Any, rates: Rates) -> None:
        super().__init__(data)
        choices = [(claim.name, claim.title) for claim in rates.claims]
        choices += [(SOMETHING_ELSE, "None of the other values' meanings"), (NO_ANSWER, "No answer")]
        for each in rates.tally.mapping:
            self.fields[value_hash(rates.tally.source, each["value"])] = forms.ChoiceField(
                choices=choices,
                required=False,
                label=each["value"],
                help_text=f"{each['units']:,}",
                initial=each["meaning"] or NO_ANSWER,
            )

    def meanings(self) -> dict[str, str]:
        """Only of the values that were on the page."""
        return {name: meaning for name, meaning in self.cleaned_data.items() if name in self.data}
