from django.urls import path

from reviewer.judge import actions, views
from reviewer.judge import api as calls

PROJECT = "projects/<int:project_id>"

pages = [
    path(f"{PROJECT}/questions/", views.questions, name="questions"),
    path(f"{PROJECT}/detectors/judge/", views.judge, name="judge"),
    path("judge-runs/<int:run_id>/", views.judge_run, name="judge_run"),
    path("studies/<int:study_id>/judge/", views.judge_study, name="judge_study"),
]
api = [
    path(f"{PROJECT}/judge-runs/", calls.judge_runs, name="judge_runs"),
    path("judge/", calls.endpoint, name="judge"),
    path("judge-runs/<int:run_id>/", calls.judge_run, name="judge_run"),
    path("judge-runs/<int:run_id>/stop/", calls.control_run, {"action": actions.stop}, name="stop_judge_run"),
    path("judge-runs/<int:run_id>/resume/", calls.control_run, {"action": actions.resume}, name="resume_judge_run"),
    path("judge-runs/<int:run_id>/go-on/", calls.control_run, {"action": actions.go_on}, name="go_on_judge_run"),
    path("judge-runs/<int:run_id>/verdicts/", calls.verdicts, name="verdicts"),
    path("studies/<int:study_id>/judge/", calls.judge_study, name="judge_study"),
]
