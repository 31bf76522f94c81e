"""A lead renames or deletes a study."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_study_even_if_starting
from reviewer.studies.actions import upkeep
from reviewer.studies.serializers import StudyNameSerializer
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


@require_POST
def rename(request: PageRequest, study_id: int) -> HttpResponse:
    _, study = access_study_even_if_starting(request.user, study_id, LEAD)
    upkeep.rename_study(study, **valid(StudyNameSerializer, request.POST))
    return redirect("study", study_id)


@require_POST
def delete(request: PageRequest, study_id: int) -> HttpResponse:
    lead, study = access_study_even_if_starting(request.user, study_id, LEAD)
    upkeep.delete_study(study)
    messages.success(request, f"{study} is deleted.")
    return redirect("studies", lead.project_id)
