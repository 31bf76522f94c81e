"""All that a reviewer ever receives of a trace."""

from ingest.trace import Json, Trace
from reviewer.models import Study
from scoring.codebooks import blind
from scoring.codebooks.masking import mask


def shown_of(study: Study, trace: Trace) -> Json:
    return mask(blind(trace, study.codebook.parsed.shows), trace.record, study.masks, study.spared)
