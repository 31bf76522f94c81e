"""The units that a study was drawn from, each with its stratum, as one lead may read them today."""

from functools import cached_property

from django.http import QueryDict

from ingest.hashing import digest
from ingest.models import StoredTrace
from reviewer.access import blinding_studies, held_by
from reviewer.models import Member, Study
from reviewer.models.rates import Frame
from reviewer.studies.design import Design
from reviewer.studies.draw import DRAWN_BY, Draw
from reviewer.traces.filters import filtered
from reviewer.web.errors import Refused

UNRECORDED = (
    "This study did not record which traces it was drawn from, and its filter no longer gives the same sample, so its "
    "labels cannot correct a count of them. Start a study of a new random sample."
)


class Hidden(Refused):
    status = 403


class Population:
    """A unit is known by its trace's id, and a request by that of its first replay, which is the one labelled."""

    def __init__(self, lead: Member, study: Study) -> None:
        self.lead = lead
        self.study = study
        self.traces = StoredTrace.objects.filter(project_id=study.project_id)

    @cached_property
    def items(self) -> dict[int, int]:
        """Each item's unit."""
        return dict(self.study.items.filter(practice=False).order_by("pk").values_list("pk", "trace"))

    @cached_property
    def strata(self) -> dict[int, str]:
        """Each unit that has not been deleted, with the hash of its stratum."""
        stored = set(self.traces.values_list("pk", flat=True))
        units = {pk: stratum for stratum, ids in self._frame().items() for pk in ids if pk in stored}
        studies = blinding_studies(self.lead)
        if studies and not units.keys().isdisjoint(self.traces.filter(held_by(studies)).values_list("pk", flat=True)):
            raise Hidden("You are labelling some of these traces blind, so a machine's answers stay hidden for now.")
        return units

    def original(self, trace_id: int) -> int:
        """Reading a trace again, or joining scores to it, makes a revision. It is still the run that was sampled."""
        return self._amended.get(trace_id, trace_id)

    def latest(self, trace_id: int) -> int:
        return self._latest.get(self.original(trace_id), trace_id)

    @cached_property
    def _amended(self) -> dict[int, int]:
        return dict(self.traces.exclude(amends=None).order_by("pk").values_list("pk", "amends"))

    @cached_property
    def _latest(self) -> dict[int, int]:
        return {original: pk for pk, original in self._amended.items()}

    def _frame(self) -> dict[str, list[int]]:
        frame = Frame.objects.filter(study=self.study).first()
        if not frame:
            frame, _ = Frame.objects.get_or_create(study=self.study, defaults={"strata": self._recovered()})
        return frame.strata

    def _recovered(self) -> dict[str, list[int]]:
        """An older study kept only its design. If that draws the same items today, it draws from the same units."""
        study = self.study
        recorded = study.design
        if recorded["items"] == recorded["population"]:
            strata: dict[str, list[int]] = {}
            for stratum, pk in study.items.filter(practice=False).values_list("stratum", "trace"):
                strata.setdefault(digest(stratum), []).append(pk)
            return strata
        fields = {name: recorded[name] for name in (*DRAWN_BY, "practice")}
        design = Design(study.name, str(study.codebook), [], study.unit, **fields)
        traces = filtered(self.lead, QueryDict(design.filter)).filter(created__lte=study.created)
        try:
            draw = Draw(self.lead, traces, design, study.codebook.parsed)
        except Refused as refusal:
            raise Refused(UNRECORDED) from refusal
        same_items = {unit.trace for unit in draw.items} == set(self.items.values())
        if not same_items or draw.record()["strata"] != recorded["strata"]:
            raise Refused(UNRECORDED)
        return draw.frame
