from django.urls import path

from reviewer.projects.invitations import api as calls
from reviewer.projects.invitations import views

pages = [
    path("projects/<int:project_id>/invitations/", views.invite_to_project, name="invite_to_project"),
    path("projects/<int:project_id>/invitations/<int:invitation_id>/withdraw/", views.withdraw, name="withdraw"),
    path("studies/<int:study_id>/invitations/", views.invite_to_study, name="invite_to_study"),
    path("invitations/<slug:token>/", views.invitation, name="invitation"),
]
api = [
    path("projects/<int:project_id>/invitations/", calls.invite_to_project, name="invite_to_project"),
    path("studies/<int:study_id>/invitations/", calls.invite_to_study, name="invite_to_study"),
]
