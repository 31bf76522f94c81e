from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ingest.trace import Json
from reviewer.access import access_results
from reviewer.models import Member, Study
from reviewer.results.rates import actions, sources
from reviewer.results.rates.forms import MeaningsForm
from reviewer.results.rates.serializers import SourceQuery
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

# A source is read over the whole population. Past this many units, the page comes first and its rates follow.
AT_ONCE = 200
PAGE_SIZE = 25


def panel_context(lead: Member, study: Study, source: str | None) -> Json:
    """With `source` None, the likeliest one is taken."""
    offered = sources.offered(lead, study)
    refusal = ""
    try:
        rates = actions.first_rates(lead, study, offered) if source is None else actions.rates_of(lead, study, source)
    except Refused as error:
        refusal = str(error)
        rates = actions.rates_of(lead, study, "")
    chosen = source or rates.tally.source
    if chosen:
        offered.setdefault(chosen, rates.tally.title or chosen)
    meanings = MeaningsForm(None, rates)
    return {"rates": rates, "offered": offered, "chosen": chosen, "refusal": refusal, "meanings": meanings}


def panel_or_promise(request: PageRequest, lead: Member, study: Study) -> Json:
    """What the results page needs to show its rates, or to ask for them."""
    if study.design["population"] > AT_ONCE:
        return {}
    return panel_context(lead, study, _chosen(request))


def panel(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_results(request.user, study_id)
    context = {"study": study} | panel_context(lead, study, _chosen(request))
    return render(request, "results/rates/_panel.html", context)


@require_POST
def set_meanings(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_results(request.user, study_id)
    source = valid(SourceQuery, request.GET)["source"]
    form = MeaningsForm(request.POST, actions.rates_of(lead, study, source))
    if not form.is_valid():
        raise Refused("A value can mean only one of the codebook's classes or answers.")
    actions.set_meanings(study, form.meanings())
    return redirect(f"{reverse('results', args=[study_id])}?{urlencode({'rates': source})}")


def disagreements(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_results(request.user, study_id)
    source = valid(SourceQuery, request.GET)["source"]
    rates = actions.rates_of(lead, study, source)
    page = Paginator(rates.disagreements(), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = actions.read_disagreements(lead, study, rates, list(page))
    context = {"member": lead, "study": study, "source": source, "page": page, "rows": rows}
    return render(request, "results/rates/disagreements.html", context)


def _chosen(request: PageRequest) -> str | None:
    if "rates" not in request.GET:
        return None
    return valid(SourceQuery, {"source": request.GET["rates"]})["source"]
