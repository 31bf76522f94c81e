from ingest.models import Job
from ingest.trace import Json
from reviewer.overview.figures import count
from reviewer.overview.tallies import work_out


def count_overview(job: Job, tally_id: int, asked: Json) -> None:
    work_out(job, tally_id, count, asked)
