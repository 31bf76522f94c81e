from django.urls import path

from reviewer.timeline import api as calls
from reviewer.timeline.views import compare, trace

pages = [
    path("traces/<int:trace_id>/findings/", trace.add_finding, name="add_finding"),
    path("traces/<int:trace_id>/comments/", trace.add_comment, name="add_comment"),
    path("traces/<int:trace_id>/compare/", compare.pick, name="pick_comparison"),
    path("traces/<int:trace_id>/compare/<int:other_id>/", compare.compare, name="compare"),
    path("findings/<int:finding_id>/remove/", trace.remove_finding, name="remove_finding"),
    path("comments/<int:comment_id>/remove/", trace.remove_comment, name="remove_comment"),
]
api = [
    path("traces/<int:trace_id>/", calls.trace, name="trace"),
    path("traces/<int:trace_id>/findings/", calls.findings, name="findings"),
    path("traces/<int:trace_id>/comments/", calls.comments, name="comments"),
    path("traces/<int:trace_id>/compare/<int:other_id>/", calls.compare, name="compare"),
    path("findings/<int:finding_id>/", calls.finding, name="finding"),
    path("comments/<int:comment_id>/", calls.comment, name="comment"),
]
