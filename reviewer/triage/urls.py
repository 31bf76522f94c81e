from django.urls import path

from reviewer.triage import api as calls
from reviewer.triage.views import acts, listing

pages = [
    path("projects/<int:project_id>/triage/tabs/", listing.tabs, name="triage_tabs"),
    path("projects/<int:project_id>/triage/menu/", listing.menu, name="triage_menu"),
    path("projects/<int:project_id>/triage/tags/", listing.tag_names, name="triage_tags"),
    path("projects/<int:project_id>/triage/views/", listing.save, name="save_view"),
    path("projects/<int:project_id>/triage/act/", acts.act_in_list, name="act_in_list"),
    path("triage/views/<int:view_id>/delete/", listing.delete_view, name="delete_view"),
    path("triage/changes/<int:change_id>/undo/", acts.undo_in_list, name="undo_in_list"),
    path("traces/<int:trace_id>/triage/act/", acts.act_on_trace, name="act_on_trace"),
    path("traces/<int:trace_id>/triage/undo/<int:change_id>/", acts.undo_on_trace, name="undo_on_trace"),
    path("traces/<int:trace_id>/triage/next/", acts.step, {"back": False}, name="next_trace"),
    path("traces/<int:trace_id>/triage/previous/", acts.step, {"back": True}, name="previous_trace"),
]
api = [
    path("projects/<int:project_id>/traces/", calls.traces, name="traces"),
    path("projects/<int:project_id>/traces/counts/", calls.value_counts),
    path("projects/<int:project_id>/traces/groups/", calls.groups),
    path("projects/<int:project_id>/triage/", calls.act),
    path("projects/<int:project_id>/views/", calls.saved_views),
    path("views/<int:view_id>/", calls.delete_view),
    path("traces/<int:trace_id>/triage/", calls.standing),
    path("changes/<int:change_id>/undo/", calls.undo),
]
