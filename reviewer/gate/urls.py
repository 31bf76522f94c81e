from django.urls import path

from reviewer.gate import api as calls
from reviewer.gate import views

GATE = "projects/<int:project_id>/gate/"

pages = [
    path(GATE, views.gate, name="gate"),
    path(f"{GATE}requirements/", views.require, name="gate_require"),
    path(f"{GATE}wait/", views.set_wait, name="gate_wait"),
    path(f"{GATE}token/", views.agent_token, name="gate_token"),
    path(f"{GATE}waiting/", views.waiting, name="gate_waiting"),
    path("decisions/<int:decision_id>/answer/", views.answer, name="answer_call"),
]
api = [
    path(GATE, calls.gate, name="gate"),
    path(f"{GATE}setup/", calls.setup, name="gate_setup"),
    path(f"{GATE}requirements/", calls.require, name="gate_require"),
    path("projects/<int:project_id>/decisions/", calls.decisions, name="decisions"),
    path("decisions/<int:decision_id>/", calls.decision, name="decision"),
    path("decisions/<int:decision_id>/give-up/", calls.give_up, name="give_up"),
    path("decisions/<int:decision_id>/answer/", calls.answer, name="answer_call"),
]
