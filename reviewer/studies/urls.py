from django.urls import path

from reviewer.studies.api import design as design_calls
from reviewer.studies.api import labelling as labelling_calls
from reviewer.studies.api import upkeep as upkeep_calls
from reviewer.studies.views import design, labelling, upkeep

pages = [
    path("projects/<int:project_id>/studies/", design.studies, name="studies"),
    path("projects/<int:project_id>/studies/new/", design.new_study, name="new_study"),
    path("studies/<int:study_id>/reviewers/", design.add_reviewer, name="add_reviewer"),
    path("studies/<int:study_id>/reviewers/<int:user_id>/remove/", design.remove_reviewer, name="remove_reviewer"),
    path("studies/<int:study_id>/close/", design.close_study, name="close_study"),
    path("studies/<int:study_id>/rename/", upkeep.rename, name="rename_study"),
    path("studies/<int:study_id>/delete/", upkeep.delete, name="delete_study"),
    path("studies/<int:study_id>/next/", labelling.next_item, name="next_item"),
    path("studies/<int:study_id>/mine/", labelling.own_labels, name="own_labels"),
    path("assignments/<uuid:assignment_id>/", labelling.assignment, name="assignment"),
]
api = [
    path("projects/<int:project_id>/studies/", design_calls.studies, name="studies"),
    path("projects/<int:project_id>/studies/preview/", design_calls.preview, name="preview_study"),
    path("studies/<int:study_id>/", design_calls.study, name="study"),
    path("studies/<int:study_id>/reviewers/", design_calls.add_reviewer, name="add_reviewer"),
    path("studies/<int:study_id>/reviewers/<int:user_id>/", design_calls.remove_reviewer, name="remove_reviewer"),
    path("studies/<int:study_id>/close/", design_calls.close, name="close"),
    path("studies/<int:study_id>/rename/", upkeep_calls.rename, name="rename_study"),
    path("studies/<int:study_id>/delete/", upkeep_calls.delete, name="delete_study"),
    path("studies/<int:study_id>/next/", labelling_calls.next_item, name="next_item"),
    path("assignments/<uuid:assignment_id>/", labelling_calls.assignment, name="assignment"),
    path("assignments/<uuid:assignment_id>/label/", labelling_calls.label, name="label"),
]
