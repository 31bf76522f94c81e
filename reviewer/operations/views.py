from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from ingest import ledger
from ingest.models import Job
from reviewer.operations.status import live_workers, queues, require_admin, troubled_jobs
from reviewer.web.http import PageRequest


@require_GET
def operations(request: PageRequest) -> HttpResponse:
    require_admin(request.user)
    context = {"queues": queues(), "workers": live_workers(), "jobs": troubled_jobs()}
    return render(request, "operations/operations.html", context)


@require_POST
def retry_job(request: PageRequest, job_id: int) -> HttpResponse:
    require_admin(request.user)
    ledger.retry(Job.objects.filter(pk=job_id))
    return redirect("operations")
