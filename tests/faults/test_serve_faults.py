"""`tracejury serve`, struck while it works."""

import os
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.support.faults import Workload, pausable
from tests.support.processes import wait_for
from tests.support.require import require
from tests.support.server import Server
from tests.support.traces import benign, leaking, trace


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("faults")


@pytest.fixture(scope="module")
def server(folder):
    with Server(env=pausable(folder)) as server:
        yield server


@pytest.fixture(scope="module")
def owner(server):
    return server.api()


@pytest.mark.parametrize("stage", ["storing", "scoring"])
@pytest.mark.parametrize("victim", ["process", "worker", "server"])
def test_a_kill_loses_nothing_and_repeats_nothing(server, owner, folder, victim, stage):
    workload = Workload(owner, folder)
    process = psutil.Process(workload.pause_while(stage))
    if victim == "server":
        server.kill()
        server.start()
    else:
        (process if victim == "process" else process.parent()).kill()
    workload.assert_whole()


def test_a_trace_that_kills_every_worker_is_errored_and_its_batch_goes_on(owner):
    project = owner.post("projects/", {"name": "Lethal"})["id"]
    status = owner.upload(project, [benign(), trace(id="lethal", user="lethal"), leaking()])
    assert [status[key] for key in ("state", "stored", "scored", "errored")] == ["done", 3, 2, 1]
    assert owner.get("jobs/") == []


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_serve_leaves_no_child_behind(server, owner, ending):
    owner.upload(owner.post("projects/", {"name": "Busy"})["id"], [benign()])
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert len(children) > 1

    server.process.send_signal(ending)

    wait_for(lambda: not any(map(is_running, children)), "the children to end")
    server.kill()
    server.start()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk], capture_output=True)
    require(mounted.returncode == 0, "mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_new_work_and_keeps_what_was_accepted(small_disk, tmp_path):
    on_sqlite = {"TRACEJURY_HOME": str(small_disk), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    with Server(env=pausable(tmp_path) | on_sqlite) as server:
        workload = Workload(server.api(), tmp_path)
        workload.pause_while("storing")
        with (small_disk / "ballast").open("wb") as ballast:
            room = os.statvfs(small_disk)
            os.posix_fallocate(ballast.fileno(), 0, room.f_bavail * room.f_frsize)
        workload.go_on()
        wait_for(lambda: "job failed" in server.log.read_text(), "the worker to meet the full disk")
        with pytest.raises(AssertionError, match=r"503.*disk is full"):
            workload.api.upload(workload.project, [benign("late")])

        (small_disk / "ballast").unlink()

        workload.assert_whole()
