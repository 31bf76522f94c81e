"""The report: one HTML file for a referee."""

from collections import Counter
from typing import Any
from urllib.parse import unquote_plus

from django.http import HttpResponse
from django.template.loader import render_to_string

from ingest.trace import BEHAVIOUR, Json
from reviewer.models import Member, Study
from reviewer.results.rates.sources import every_rate
from reviewer.studies import log
from reviewer.studies.exposure import describe
from reviewer.studies.records import load_record
from scoring.results.figures import Figures
from scoring.results.rates import Rates
from scoring.results.record import PERSON, StudyRecord
from scoring.stats.agreement import RESAMPLES, SEED

TRACE_KEYS = ("id", "model", *BEHAVIOUR, "request", "treatment", "labels", "metadata")
MOST_PAIRS = 6
MOST_LISTED = 500


def report_response(lead: Member, study: Study) -> HttpResponse:
    record = load_record(study)
    context = report_context(study, record, log.head(study), every_rate(lead, study, record))
    page = render_to_string("results/report.html", context)
    headers = {"Content-Disposition": f'attachment; filename="study-{study.pk}-report.html"'}
    return HttpResponse(page.encode(errors="replace"), headers=headers)


def report_context(study: Study, record: StudyRecord, head: tuple[int, str], rates: list[Rates]) -> dict[str, Any]:
    figures = Figures(record)
    shown = {path.split(".")[0] for path in record.codebook.shows}
    disputable = [each for each in record.results if each.disputed or each.adjudication or each.differs_from_codebook]
    return {
        "study": study,
        "record": record,
        "codebook": record.codebook,
        "figures": figures,
        "every_rate": rates,
        "design": record.study["design"],
        "filter": unquote_plus(record.study["design"].get("filter", "")),
        "hidden": [key for key in TRACE_KEYS if key not in shown],
        "people": _people(record),
        "adjudicators": sorted({each["adjudicator"] for each in record.adjudications}),
        "matrices": figures.matrices(MOST_PAIRS),
        "listed": disputable[:MOST_LISTED],
        "unlisted": len(disputable[MOST_LISTED:]),
        "bootstrap": {"resamples": RESAMPLES, "seed": SEED},
        "log": {"entries": head[0], "head": head[1]},
    }


def _people(record: StudyRecord) -> list[Json]:
    counted = {result.id for result in record.results}
    given = Counter(each["reviewer"] for each in record.labels if each["origin"] == PERSON and each["item"] in counted)
    labelled = Counter(name for result in record.results for name in result.people)
    return [
        member
        | {
            "labelled": labelled[name],
            "revisions": given[name] - labelled[name],
            "exposure": describe(member["exposure"]),
        }
        for member in record.pool
        for name in [member["reviewer"]]
    ]
