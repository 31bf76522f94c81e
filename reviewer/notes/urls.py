from django.urls import path

from reviewer.notes import api as calls
from reviewer.notes import views

ROOT = "projects/<int:project_id>/notes"

pages = [
    path(f"{ROOT}/", views.notes, name="notes"),
    path(f"{ROOT}/download/", views.export, name="export_notes"),
    path(f"{ROOT}/group/", views.group, name="group_notes"),
    path(f"{ROOT}/rename-theme/", views.rename_theme, name="rename_theme"),
    path(f"{ROOT}/codebook/", views.draft_codebook, name="draft_codebook"),
]
api = [
    path(f"{ROOT}/", calls.notes, name="notes"),
    path(f"{ROOT}/download/", calls.export, name="export_notes"),
    path(f"{ROOT}/group/", calls.group, name="group_notes"),
    path(f"{ROOT}/rename-theme/", calls.rename_theme, name="rename_theme"),
    path(f"{ROOT}/codebook/", calls.draft_codebook, name="draft_codebook"),
]
