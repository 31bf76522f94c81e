from django.urls import URLPattern, path

from reviewer.projects.live.api import otlp

pages: list[URLPattern] = []
# Exporters add /v1/traces to the endpoint that they are given.
api = [path("projects/<int:project_id>/otlp/v1/traces", otlp, name="otlp")]
