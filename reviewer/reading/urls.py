from django.urls import path

from reviewer.reading import api as calls
from reviewer.reading import views

pages = [
    path("projects/<int:project_id>/reading/", views.reading, name="reading"),
    path("projects/<int:project_id>/reading/again/", views.read_again, name="read_again"),
]
api = [
    path("projects/<int:project_id>/outcome/", calls.outcome, name="outcome"),
    path("projects/<int:project_id>/rereading/", calls.rereading, name="rereading"),
]
