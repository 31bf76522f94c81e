from django.urls import path

from reviewer.results.rates import api as calls
from reviewer.results.rates import views

pages = [
    path("studies/<int:study_id>/rates/", views.panel, name="rates"),
    path("studies/<int:study_id>/meanings/", views.set_meanings, name="set_meanings"),
    path("studies/<int:study_id>/disagreements/", views.disagreements, name="judge_disagreements"),
]
api = [
    path("studies/<int:study_id>/rates/", calls.rates, name="rates"),
    path("studies/<int:study_id>/disagreements/", calls.disagreements, name="judge_disagreements"),
]
