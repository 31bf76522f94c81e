from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from reviewer.access import LEAD, access_project
from reviewer.gate.policies import actions
from reviewer.gate.policies.access import access_policy
from reviewer.gate.policies.chart import charts
from reviewer.gate.policies.forms import PolicyForm
from reviewer.gate.policies.serializers import ActivePolicySerializer
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.gate.policies.contexts import FEATURES


@require_POST
def upload(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = PolicyForm(request.POST, request.FILES)
    faults: list[str] = []
    if form.is_valid():
        try:
            return redirect("policy", actions.upload_policy(lead, form.cleaned_data["file"], **form.options()).pk)
        except Refused as refusal:
            faults = str(refusal).splitlines()
    return render(request, "gate/policies/refused.html", {"member": lead, "form": form, "faults": faults}, status=400)


@require_safe
def policy(request: PageRequest, policy_id: int) -> HttpResponse:
    lead, stored = access_policy(request.user, policy_id)
    document = stored.document
    rows = [([row["when"].get(name) for name in FEATURES], row) for row in document["table"]]
    figures = document["test"] or stored.policy.chosen
    context = {"stored": stored, "policy": stored.policy, "rows": rows, "figures": figures}
    return render(request, "gate/policies/policy.html", {"member": lead, "charts": charts(stored.policy), **context})


@require_safe
def download(request: PageRequest, policy_id: int) -> HttpResponse:
    _, stored = access_policy(request.user, policy_id)
    headers = {"Content-Disposition": f'attachment; filename="policy-{stored.version}.json"'}
    return HttpResponse(stored.policy.as_text(), "application/json", headers=headers)


@require_POST
def activate(request: PageRequest, policy_id: int) -> HttpResponse:
    _, stored = access_policy(request.user, policy_id)
    actions.set_active(stored, **valid(ActivePolicySerializer, request.POST))
    return redirect("policy", stored.pk)
