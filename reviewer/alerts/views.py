from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project, blinding_studies
from reviewer.alerts import actions
from reviewer.alerts.access import access_alert
from reviewer.alerts.forms import AlertForm
from reviewer.web.absolute import absolute_url
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest


def alerts(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    offered = {name: request.GET[name] for name in ("about", "query") if name in request.GET}
    form = AlertForm(request.POST or None, initial=offered)
    if form.is_valid():
        try:
            actions.add_alert(lead, absolute_url(request, "/"), **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The alert is on. Send a test to see that it arrives.")
            return redirect("alerts", project_id)
    context = {
        "member": lead,
        "blinding": blinding_studies(lead),
        "form": form,
        "hosts": settings.WEBHOOK_HOSTS,
        "statuses": actions.statuses(lead),
    }
    return render(request, "alerts/alerts.html", context)


def deliveries(request: PageRequest, alert_id: int) -> HttpResponse:
    lead, alert = access_alert(request.user, alert_id)
    return render(request, "alerts/_deliveries.html", {"status": actions.status(lead, alert)})


@require_POST
def send_test(request: PageRequest, alert_id: int) -> HttpResponse:
    _, alert = access_alert(request.user, alert_id)
    actions.send_test(alert)
    return deliveries(request, alert_id)


@require_POST
def delete(request: PageRequest, alert_id: int) -> HttpResponse:
    _, alert = access_alert(request.user, alert_id)
    actions.delete_alert(alert)
    return HttpResponse()
