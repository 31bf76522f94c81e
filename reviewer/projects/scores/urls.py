from django.urls import path

from reviewer.projects.scores import api as calls
from reviewer.projects.scores import views

pages = [path("projects/<int:project_id>/scores/", views.join_scores, name="join_scores")]
api = [path("projects/<int:project_id>/scores/", calls.join_scores, name="join_scores")]
