"""The names that waiting jobs and users' programs hold."""

from inspect import signature

import pytest
from django.utils.module_loading import import_string

from ingest.job_kinds import HANDLERS, JobKind

# Every job that 287b0fe could queue, with the arguments that it stored.
RELEASED_JOBS = {
    "ingest.uploads.read_upload": ["upload_id"],
    "reviewer.audit.job.run": ["audit_id"],
    "reviewer.deletion.jobs.clean_up": ["user_id", "newest_upload", "digest", "run"],
    "reviewer.deletion.jobs.erase_project": [],
    "reviewer.deletion.jobs.erase_upload": ["upload_id", "file", "user_id"],
    "reviewer.deletion.jobs.finish_project": [],
    "reviewer.detectors.judging.judge_next": ["run_id", "lane", "resumptions"],
    "reviewer.live.actions.assemble": ["trace_ids"],
    "reviewer.triage.indexing.index_batch": ["trace_ids"],
    "scoring.jobs.rescore_batch": ["trace_ids"],
    "scoring.jobs.rescore_project": [],
    "scoring.jobs.score_batch": ["trace_ids"],
}


@pytest.mark.parametrize("kind", JobKind)
def test_every_kind_of_job_has_a_handler(kind):
    assert callable(import_string(HANDLERS[kind]))


@pytest.mark.parametrize(("name", "arguments"), RELEASED_JOBS.items(), ids=RELEASED_JOBS)
def test_a_released_job_finds_a_handler_that_takes_its_arguments(name, arguments):
    handler = import_string(HANDLERS[JobKind(name)])
    bound = signature(handler).bind("job", **dict.fromkeys(arguments))
    assert set(arguments) <= set(bound.arguments)


def test_ratings_are_offered_in_both_places():
    assert import_string("scoring.agreement.Ratings") is import_string("tracejury.Ratings")
