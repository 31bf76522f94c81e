from django.urls import path

from reviewer.detectors import api as calls
from reviewer.detectors import views

PROJECT = "projects/<int:project_id>"

pages = [
    path(f"{PROJECT}/detectors/", views.detectors, name="detectors"),
    path(f"{PROJECT}/detectors/switch/", views.switch, name="switch_detector"),
    path(f"{PROJECT}/detectors/setup.json", views.download_setup, name="detector_setup"),
    path(f"{PROJECT}/detectors/new-rule/", views.rule, name="new_rule"),
    path(f"{PROJECT}/detectors/rules/<slug:name>/", views.rule, name="rule"),
    path(f"{PROJECT}/detectors/rules/<slug:name>/delete/", views.delete_rule, name="delete_rule"),
    path(f"{PROJECT}/detectors/new-suppression/", views.new_suppression, name="new_suppression"),
    path(
        f"{PROJECT}/detectors/suppressions/<slug:suppression_id>/delete/",
        views.delete_suppression,
        name="delete_suppression",
    ),
    path(f"{PROJECT}/detectors/scorecard/", views.scorecard, name="scorecard"),
]
api = [
    path(f"{PROJECT}/detectors/", calls.detectors, name="detectors"),
    path(f"{PROJECT}/rules/", calls.rules, name="rules"),
    path(f"{PROJECT}/rules/<slug:name>/", calls.rule, name="rule"),
    path(f"{PROJECT}/rule-preview/", calls.rule_preview, name="rule_preview"),
    path(f"{PROJECT}/suppressions/", calls.suppressions, name="suppressions"),
    path(f"{PROJECT}/suppressions/<slug:suppression_id>/", calls.suppression, name="suppression"),
    path(f"{PROJECT}/scorecard/", calls.scorecard, name="scorecard"),
]
