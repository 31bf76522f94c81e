from django.urls import URLPattern, path

from reviewer.projects.live.api import otlp, otlp_logs

pages: list[URLPattern] = []
# Exporters add /v1/traces or /v1/logs to the endpoint that they are given.
api = [
    path("projects/<int:project_id>/otlp/v1/traces", otlp, name="otlp"),
    path("projects/<int:project_id>/otlp/v1/logs", otlp_logs, name="otlp_logs"),
]
