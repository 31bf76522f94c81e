from django.urls import URLPattern, path

from reviewer.overview import views

pages = [
    path("projects/<int:project_id>/overview/", views.figures, name="overview_figures"),
    path("projects/<int:project_id>/overview/fields/", views.field_names, name="overview_fields"),
    path("projects/<int:project_id>/overview/report/", views.report, name="overview_report"),
]
api: list[URLPattern] = []
