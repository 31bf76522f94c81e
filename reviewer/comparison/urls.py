from django.urls import path

from reviewer.comparison import api as calls
from reviewer.comparison import views

pages = [
    path("projects/<int:project_id>/comparison/", views.comparison, name="comparison"),
    path("projects/<int:project_id>/comparison/report/", views.report, name="comparison_report"),
]
api = [path("projects/<int:project_id>/comparison/", calls.comparison, name="comparison")]
