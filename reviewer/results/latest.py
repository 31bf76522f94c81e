"""A study's figures, kept from one view to the next. Reading them costs time for every label."""

from reviewer.models import Study
from reviewer.studies import log
from reviewer.studies.records import load_record
from scoring.results.figures import Figures

# Of one study only, since a large one's take hundreds of megabytes.
_kept: dict[object, Figures] = {}


def figures_of(study: Study) -> Figures:
    """Shared between requests, so leave them as they are. Whatever changes a figure also extends the log."""
    key = (study.pk, study.created, log.head(study))
    figures = _kept.get(key)
    if figures is None:
        _kept.clear()
        figures = _kept[key] = Figures(load_record(study))
    return figures
