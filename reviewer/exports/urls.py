from django.urls import path, register_converter
from django.urls.converters import StringConverter

from reviewer.exports import api as calls
from reviewer.exports import views
from reviewer.exports.streams import FORMATS


class Suffix(StringConverter):
    regex = "|".join(FORMATS)


register_converter(Suffix, "suffix")

pages = [
    path("studies/<int:study_id>/export/", views.export_study, name="export_study"),
    path("projects/<int:project_id>/export/", views.export_traces, name="export_traces"),
]
api = [
    path("studies/<int:study_id>/export.<suffix:suffix>", calls.study, name="export"),
    path("studies/<int:study_id>/bundle.zip", calls.bundle, name="bundle"),
    path("projects/<int:project_id>/export.<suffix:suffix>", calls.traces, name="export_traces"),
]
