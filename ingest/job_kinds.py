"""Every kind of background job, and the function that does it."""

from enum import StrEnum


class JobKind(StrEnum):
    """Waiting jobs and backups store the value, so it never changes. It is a name, even where it looks like a path."""

    READ_UPLOAD = "ingest.uploads.read_upload"
    ASSEMBLE_SPANS = "reviewer.live.actions.assemble"
    READ_AGAIN = "read_again"
    SUMMARISE = "summarise"
    ADD_SCORES = "add_scores"
    SCORE = "scoring.jobs.score_batch"
    RESCORE = "scoring.jobs.rescore_batch"
    RESCORE_PROJECT = "scoring.jobs.rescore_project"
    INDEX = "reviewer.triage.indexing.index_batch"
    JUDGE = "reviewer.detectors.judging.judge_next"
    FOLLOW_QUESTIONS = "follow_questions"
    AUDIT = "reviewer.audit.job.run"
    START_STUDY = "start_study"
    ERASE_STUDY = "erase_study"
    CHECK_ALERT = "check_alert"
    SEND_ALERT = "send_alert"
    COUNT_OVERVIEW = "count_overview"
    COUNT_COMPARISON = "count_comparison"
    DROP_REVISIONS = "drop_revisions"
    CLEAN_UP = "reviewer.deletion.jobs.clean_up"
    ERASE_UPLOAD = "reviewer.deletion.jobs.erase_upload"
    ERASE_PROJECT = "reviewer.deletion.jobs.erase_project"
    FINISH_PROJECT = "reviewer.deletion.jobs.finish_project"


# By name, since most of them live in layers that this one may not import.
HANDLERS: dict[str, str] = {
    JobKind.READ_UPLOAD: "ingest.uploads.read_upload",
    JobKind.ASSEMBLE_SPANS: "reviewer.projects.live.jobs.assemble",
    JobKind.READ_AGAIN: "reviewer.reading.jobs.read_again",
    JobKind.SUMMARISE: "ingest.summaries.summarise_batch",
    JobKind.ADD_SCORES: "reviewer.projects.scores.jobs.add_scores",
    JobKind.SCORE: "scoring.jobs.score_batch",
    JobKind.RESCORE: "scoring.jobs.rescore_batch",
    JobKind.RESCORE_PROJECT: "scoring.jobs.rescore_project",
    JobKind.INDEX: "reviewer.traces.jobs.index_batch",
    JobKind.JUDGE: "reviewer.judge.jobs.judge_next",
    JobKind.FOLLOW_QUESTIONS: "reviewer.judge.following.add_arrivals",
    JobKind.AUDIT: "reviewer.audit.jobs.run",
    JobKind.START_STUDY: "reviewer.studies.jobs.start",
    JobKind.ERASE_STUDY: "reviewer.studies.jobs.erase",
    JobKind.CHECK_ALERT: "reviewer.alerts.jobs.check",
    JobKind.SEND_ALERT: "reviewer.alerts.jobs.send",
    JobKind.COUNT_OVERVIEW: "reviewer.overview.jobs.count_overview",
    JobKind.COUNT_COMPARISON: "reviewer.comparison.jobs.count_comparison",
    JobKind.DROP_REVISIONS: "reviewer.deletion.superseded.drop_revisions",
    JobKind.CLEAN_UP: "reviewer.deletion.jobs.clean_up",
    JobKind.ERASE_UPLOAD: "reviewer.deletion.jobs.erase_upload",
    JobKind.ERASE_PROJECT: "reviewer.deletion.jobs.erase_project",
    JobKind.FINISH_PROJECT: "reviewer.deletion.jobs.finish_project",
}
