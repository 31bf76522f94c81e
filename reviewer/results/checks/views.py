from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewer.access import is_blinded
from reviewer.results.checks import actions
from reviewer.results.checks.access import access_checkable
from reviewer.results.checks.forms import CheckForm
from reviewer.web.errors import Conflict, Refused
from reviewer.web.http import PageRequest


def check(request: PageRequest, run_id: int) -> HttpResponse:
    """The run's page loads this one's panel."""
    lead, run = access_checkable(request.user, run_id)
    try:
        form = CheckForm(request.POST or None, lead, actions.sizes(lead, run))
    except Conflict:
        form = None
    if form and form.is_valid():
        try:
            return redirect("study", actions.start_check(lead, run, **form.cleaned_data).pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    studies = [(study, is_blinded(request.user, study)) for study in actions.checks_of(run)]
    return render(request, "results/checks/check.html", {"member": lead, "run": run, "form": form, "studies": studies})
