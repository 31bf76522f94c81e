from django.urls import URLPattern, path

from reviewer.pages import views

pages = [
    path("projects/<int:project_id>/triage/", views.triage, name="triage"),
    path("traces/<int:trace_id>/", views.trace, name="trace"),
    path("studies/<int:study_id>/", views.study, name="study"),
]
api: list[URLPattern] = []
