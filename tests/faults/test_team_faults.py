"""Team mode, struck while it works."""

import json

import pytest
import redis
from celery import Celery

from tests.support.faults import Workload, pausable
from tests.support.processes import wait_for
from tests.support.team import Team
from tests.support.traces import NOTE, benign


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with Team(folder, pausable(folder)) as team:
        yield team


def flush_redis(team):
    redis.from_url(team.redis_url).flushall()


def restart_redis(team):
    team.restart_redis()


def restart_postgres(team):
    team.postgres.control("stop", "--mode", "immediate")
    assert team.api.send("GET", "/healthz")[0] == team.api.send("GET", "projects/")[0] == 503
    team.postgres.control("restart")


def deliver_tasks_again(team):
    with Celery(broker=team.redis_url, set_as_current=False, fixups=[]) as app:
        for _ in range(10):
            app.send_task("ingest.work", ["default"], queue="default")


@pytest.mark.parametrize(
    ("fault", "stage"),
    [
        (flush_redis, "storing"),
        (restart_redis, "storing"),
        (restart_postgres, "storing"),
        (restart_postgres, "scoring"),
        (deliver_tasks_again, "scoring"),
    ],
)
def test_a_fault_loses_nothing_and_repeats_nothing(team, fault, stage):
    workload = Workload(team.api, team.folder)
    workload.pause_while(stage)
    fault(team)
    workload.go_on()
    workload.assert_whole()


def test_another_worker_takes_a_small_upload_while_one_is_held_by_a_large_one(team):
    workload = Workload(team.api, team.folder)
    workload.pause_while("starting")
    small = team.api.post("projects/", {"name": "Small"})["id"]
    assert team.api.upload(small, [benign()])["scored"] == 1
    assert team.api.get(f"uploads/{workload.upload}/")["state"] == "running"
    workload.go_on()
    workload.assert_whole()


def test_both_workers_show_in_the_metrics_and_logs_hold_no_trace_text(team):
    team.api.upload(team.api.post("projects/", {"name": "Logged"})["id"], [benign()])
    wait_for(lambda: b"tracejury_workers 2.0" in team.api.send("GET", "metrics/")[1], "both workers to report")
    entries = [json.loads(line) for line in team.logs().splitlines() if line.startswith("{")]
    assert {"request", "job ran"} <= {entry["message"] for entry in entries}
    assert NOTE[:10] not in team.logs()
