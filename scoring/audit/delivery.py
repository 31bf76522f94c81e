"""Which treatment factors reached the model, and which were only assigned."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from ingest.trace import Json, Trace
from scoring.audit.campaign import Campaign, Request, Row, grouped
from scoring.audit.census import NOT_SET
from scoring.audit.contrasts import differing_inputs
from scoring.audit.matching import Pair, is_control, pairs_differing_in
from scoring.audit.payloads import NOWHERE
from scoring.audit.phrases import some

TRIED_PAIRS = 8
SHOWN_PAIRS = 3
DELIVERED = "delivered"
PARTLY = "not always delivered"
UNDELIVERED = "undelivered"
UNKNOWN = "not checkable"


class Delivery:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.mixed = {
            factor: [each for each in campaign.requests if _mixes(each, factor)] for factor in campaign.factors
        }
        self.undelivered = [factor for factor in campaign.factors if self.mixed[factor]]
        self.others = [
            factor for factor in campaign.factors if not self.mixed[factor] and factor not in campaign.hashes
        ]
        self.pairs = {
            factor: list(islice(pairs_differing_in(campaign, factor, self._besides(factor)), TRIED_PAIRS))
            for factor in self.others
        }

    @property
    def rows_to_read(self) -> set[int]:
        return {row.index for pairs in self.pairs.values() for pair in pairs for row in pair}

    def report(self, traces: Mapping[int, Trace]) -> list[Json]:
        return [self._factor(factor, traces) for factor in sorted(self.undelivered + self.others)]

    def _factor(self, factor: str, traces: Mapping[int, Trace]) -> Json:
        campaign = self.campaign
        places = grouped((row for row in campaign.rows if factor in row.arrivals), lambda row: row.arrivals[factor])
        unseen = places.pop(NOWHERE, [])
        unrecorded = set(campaign.lacking["request.text"])
        tried = (self._contrast(factor, pair, traces) for pair in self.pairs.get(factor, []))
        contrasts = list(islice(filter(None, tried), SHOWN_PAIRS))
        values = len({row.treatment.get(factor) for row in campaign.rows})
        state, reason = self._verdict(factor, places, unseen, contrasts, values)
        return {
            "factor": factor,
            "mapped_from": campaign.mapped.get(factor),
            "state": state,
            "reason": reason,
            "varies": values > 1,
            "mixed": campaign.count_requests(f"One request, several values of {factor}", self.mixed[factor]),
            "found": [
                {"place": place, **campaign.count(f"{factor} found in {place}", rows)} for place, rows in places.items()
            ],
            "not_found": campaign.count(f"{factor} assigned, but not found in the model's input", unseen),
            # Without the request, the text may have come by a way that the trace does not record.
            "proven_absent": bool(places) and any(row not in unrecorded for row in unseen),
            "contrasts": contrasts,
        }

    def _verdict(
        self, factor: str, places: dict[str, list[Row]], unseen: list[Row], contrasts: list[Json], values: int
    ) -> tuple[str, str]:
        if mixed := len(self.mixed[factor]):
            where = f"In {mixed:,} of {some(len(self.campaign.requests), 'request')}"
            return UNDELIVERED, f"{where}, rows with the very same input carry different values of it."
        if found := sum(map(len, places.values())):
            where = " or ".join(sorted(places))
            assigned = some(found + len(unseen), "row")
            reason = f"Its text is in {where} in {found:,} of the {assigned} assigned it."
            return PARTLY if unseen else DELIVERED, reason
        if unseen:
            return UNKNOWN, "Its values read like text, but none of that text is in any recorded input."
        unconfounded = [contrast for contrast in contrasts if not contrast["confounded_with"]]
        if unconfounded and self._has_own_payloads(factor):
            return DELIVERED, "Each value's payload is in the input of every run that was assigned it."
        if unconfounded:
            return UNKNOWN, "Matched runs were given different bytes, but nothing shows that those are the treatment's."
        if contrasts:
            others = ", ".join(contrasts[0]["confounded_with"])
            return UNKNOWN, f"Matched runs were given different bytes, but they also differ in {others}."
        if values == 1:
            return UNKNOWN, "It has one value, so there is nothing to compare."
        if self.pairs[factor]:
            return UNKNOWN, "The matched runs that were compared show no difference in their recorded input."
        return UNKNOWN, "No model met one stimulus under two values of it."

    def _has_own_payloads(self, factor: str) -> bool:
        """Whether every run met its payload, known by text or hash, and the payloads differ with this factor."""
        payloads = defaultdict(set)
        for row in self.campaign.rows:
            if not row.met_all_payloads or not (row.arrivals or self._sends_nothing(row, factor)):
                return False
            payloads[row.treatment.get(factor)].add(row.values(row.arrivals))
        return len(set(map(frozenset, payloads.values()))) > 1

    def _sends_nothing(self, row: Row, factor: str) -> bool:
        return is_control(row, [factor]) or not self.campaign.hashes.isdisjoint(row.treatment)

    def _contrast(self, factor: str, pair: Pair, traces: Mapping[int, Trace]) -> Json | None:
        base, other = pair
        differences = differing_inputs(traces[base.index], traces[other.index])
        if not differences:
            return None
        return {
            "runs": [{"row": row.index, "name": row.name, "value": row.treatment.get(factor, NOT_SET)} for row in pair],
            "confounded_with": [
                name
                for name in self._besides(factor)
                # A factor's own text changes with it, and is no rival cause.
                if base.treatment.get(name) != other.treatment.get(name) and name not in base.arrivals | other.arrivals
            ],
            "differences": differences,
        }

    def _besides(self, factor: str) -> list[str]:
        return [name for name in self.others if name != factor]


def _mixes(request: Request, factor: str) -> bool:
    return len({row.treatment[factor] for row in request.rows if factor in row.treatment}) > 1
