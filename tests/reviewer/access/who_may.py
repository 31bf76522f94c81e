"""Who may call each route, by its name and method. Everyone else must be turned away.

| caller | is |
| --- | --- |
| lead, analyst, reviewer | A member in that role. The reviewer is in the study's pool, and holds the seat |
| author | An analyst who made the finding, comment, change, saved view and token |
| partner | Another reviewer in the pool |
| admin | An admin who is no member |
| stranger | The lead of another project |
| uploader, gatekeeper | The lead's tokens that are limited to this project's uploads, or its gate |
| elsewhere | The lead's token that is limited to another project's uploads |
| anonymous | Not signed in |
"""

from django.urls import resolve

LEAD = {"lead"}
AUTHOR = LEAD | {"author"}
ANALYSTS = AUTHOR | {"analyst"}
POOL = {"reviewer", "partner"}
MEMBERS = ANALYSTS | POOL
ADMIN = {"admin"}
SIGNED_IN = MEMBERS | ADMIN | {"stranger"}
ANYONE = SIGNED_IN | {"uploader", "gatekeeper", "elsewhere", "anonymous"}


def _table(*rules):
    """Each rule is who may, the methods, and the names of routes."""
    table = {}
    for who, methods, names in rules:
        for name in names.split():
            table.setdefault(name, {}).update(dict.fromkeys(methods.split(), who))
    return table


PAGES = _table(
    (ANYONE, "GET", "healthz schema"),
    (ANYONE, "GET POST", "login invitation sign_in_link"),
    (SIGNED_IN, "GET", "home"),
    (SIGNED_IN, "GET POST", "account"),
    (SIGNED_IN, "POST", "logout create_token"),
    ({"author"}, "POST", "revoke_token"),
    (ADMIN, "GET", "operations"),
    (ADMIN, "POST", "home retry_job"),
    # Projects
    (MEMBERS, "GET", "project studies"),
    (ANALYSTS, "GET", "upload uploads"),
    (LEAD, "GET POST", "join_scores"),
    (LEAD, "GET POST", "people delete_project delete_upload delete_trace"),
    (LEAD, "POST", "rename_project rename_study delete_study"),
    (LEAD, "POST", "upload_files remove_person invite_to_project invite_to_study withdraw"),
    (LEAD, "GET POST", "reading"),
    (LEAD, "POST", "read_again"),
    # Traces and triage
    (ANALYSTS, "GET", "trace trace_original pick_comparison compare next_trace previous_trace export_traces"),
    (ANALYSTS, "GET", "triage triage_menu triage_tags"),
    (ANALYSTS, "POST", "add_finding add_comment triage_tabs save_view act_in_list act_on_trace"),
    (AUTHOR, "POST", "remove_finding remove_comment delete_view undo_in_list undo_on_trace"),
    # Notes
    (ANALYSTS, "GET", "notes export_notes"),
    (ANALYSTS, "POST", "group_notes rename_theme"),
    (LEAD, "POST", "draft_codebook"),
    (ANALYSTS, "GET", "overview_figures overview_fields overview_report comparison comparison_report"),
    # Alerts
    (LEAD, "GET POST", "alerts"),
    (LEAD, "GET", "alert_deliveries"),
    (LEAD, "POST", "test_alert delete_alert"),
    # Studies
    (LEAD, "GET", "study results report export_study"),
    (LEAD, "GET POST", "new_study import_labels adjudicate"),
    (LEAD, "POST", "add_reviewer remove_reviewer close_study"),
    (LEAD, "POST", "withdraw_import"),
    (POOL, "GET", "own_labels"),
    (POOL, "POST", "next_item"),
    ({"reviewer"}, "GET POST", "assignment"),
    # Codebooks and audits
    (LEAD, "GET", "codebooks codebook shipped_codebook codebook_changes"),
    (LEAD, "GET POST", "edit_codebook question_codebook new_audit"),
    (LEAD, "POST", "check_codebook preview_class try_codebook lock_codebook delete_codebook"),
    (LEAD, "GET", "audit audit_result audit_group audit_transfer audit_report"),
    (LEAD, "POST", "audit_study delete_audit"),
    # Rates
    (LEAD, "GET", "rates judge_disagreements"),
    (LEAD, "POST", "set_meanings"),
    (LEAD, "GET POST", "check_judge_run"),
    # Detectors and the judge
    (LEAD, "GET", "detectors detector_setup scorecard"),
    (LEAD, "GET POST", "new_rule rule new_suppression judge judge_run questions"),
    (LEAD, "POST", "switch_detector delete_rule delete_suppression judge_study"),
    # The gate and calibration
    (ANALYSTS, "GET", "gate_waiting"),
    (ANALYSTS, "POST", "answer_call"),
    (LEAD, "POST", "gate_require gate_wait gate_token"),
    (LEAD, "GET", "gate policy download_policy clearing"),
    (LEAD, "GET POST", "study_clearing"),
    (LEAD, "POST", "upload_policy activate_policy draw_spot_checks withdraw_clearing"),
)

API = _table(
    (ADMIN, "GET", "metrics jobs judge"),
    (ADMIN, "POST", "projects retry_job"),
    (ADMIN, "PUT", "judge"),
    # Projects
    (SIGNED_IN, "GET", "projects"),
    (LEAD | {"uploader"}, "POST", "uploads otlp otlp_logs"),
    (ANALYSTS | {"uploader"}, "GET", "upload"),
    (LEAD, "POST", "rename_project rename_study delete_study"),
    (LEAD, "POST", "join_scores"),
    (LEAD, "POST", "members invite_to_project invite_to_study delete_project delete_upload delete_trace"),
    (LEAD, "GET PUT", "outcome"),
    (LEAD, "GET POST", "rereading"),
    # Traces and triage
    (ANALYSTS, "GET", "traces trace trace_original compare value_counts groups export_traces"),
    (ANALYSTS, "GET", "comparison"),
    (ANALYSTS, "GET POST", "saved_views standing"),
    (ANALYSTS, "POST", "findings comments act"),
    (AUTHOR, "POST", "undo"),
    (AUTHOR, "DELETE", "finding comment delete_view"),
    # Notes
    (ANALYSTS, "GET", "notes export_notes"),
    (ANALYSTS, "POST", "group_notes rename_theme"),
    (LEAD, "POST", "draft_codebook"),
    # Alerts
    (LEAD, "GET POST", "alerts"),
    (LEAD, "GET DELETE", "alert"),
    (LEAD, "POST", "test_alert"),
    # Studies
    (MEMBERS, "GET", "studies"),
    (LEAD, "GET", "study concordance report export bundle"),
    (LEAD, "POST", "studies preview_study add_reviewer close import_labels adjudicate"),
    (LEAD, "GET", "imports rates judge_disagreements"),
    (LEAD, "POST", "withdraw_import"),
    (LEAD, "DELETE", "remove_reviewer"),
    (POOL, "POST", "next_item"),
    ({"reviewer"}, "GET", "assignment"),
    ({"reviewer"}, "POST", "label"),
    # Codebooks and audits
    (LEAD, "GET", "codebook_changes audit_group audit_report"),
    (LEAD, "GET POST", "codebooks audits"),
    (LEAD, "GET DELETE", "codebook audit"),
    (LEAD, "POST", "upload_codebook question_codebook check_codebook try_codebook lock_codebook audit_study"),
    # Detectors and the judge
    (LEAD, "GET", "scorecard judge_run verdicts"),
    (LEAD, "GET POST", "detectors judge_runs"),
    (LEAD, "POST", "rules rule_preview suppressions stop_judge_run resume_judge_run judge_study"),
    (LEAD, "POST", "go_on_judge_run"),
    (LEAD, "DELETE", "rule suppression"),
    # The gate and calibration. The lead's account proposed the call, so it cannot answer it here.
    (ANALYSTS | {"gatekeeper"}, "POST", "gate"),
    (ANALYSTS | {"gatekeeper"}, "GET", "decision"),
    (LEAD | {"gatekeeper"}, "POST", "give_up"),
    (ANALYSTS, "GET", "decisions"),
    (ANALYSTS - LEAD, "POST", "answer_call"),
    (LEAD, "GET PUT", "gate_setup"),
    (LEAD, "POST", "gate_require"),
    (LEAD, "GET", "clearable"),
    (LEAD, "GET POST", "policies clearings"),
    (LEAD, "GET PUT", "policy"),
    (LEAD, "POST", "draw_spot_checks withdraw_clearing"),
)


def rules_for(path):
    match = resolve(path)
    table, name = API if match.namespace else PAGES, match.url_name or match.func.cls.__name__
    assert name in table, f"Say in who_may.py who may call {name} ({match.route})"
    if match.namespace:
        offered = set(match.func.cls().allowed_methods) - {"OPTIONS", "HEAD"}
        assert offered == table[name].keys(), f"who_may.py must list the methods of {name}: {offered}"
    return table[name]
