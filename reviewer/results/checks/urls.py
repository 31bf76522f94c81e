from django.urls import URLPattern, path

from reviewer.results.checks import views

pages = [path("judge-runs/<int:run_id>/check/", views.check, name="check_judge_run")]
# A program starts a study with `stratify_by=judge:RUN`.
api: list[URLPattern] = []
