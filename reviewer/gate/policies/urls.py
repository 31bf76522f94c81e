from django.urls import path

from reviewer.gate.policies import api as calls
from reviewer.gate.policies import views

pages = [
    path("projects/<int:project_id>/policies/", views.upload, name="upload_policy"),
    path("policies/<int:policy_id>/", views.policy, name="policy"),
    path("policies/<int:policy_id>/download/", views.download, name="download_policy"),
    path("policies/<int:policy_id>/active/", views.activate, name="activate_policy"),
]
api = [
    path("projects/<int:project_id>/policies/", calls.policies, name="policies"),
    path("policies/<int:policy_id>/", calls.policy, name="policy"),
]
