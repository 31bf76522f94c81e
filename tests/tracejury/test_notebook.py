"""`tracejury.connect` against a real server and worker."""

import json

import pandas as pd
import pytest

import tracejury
from reviewer.traces.query import NAMES
from tests.support.server import Server
from tests.support.traces import trace
from tracejury.notebook import FILTERS


@pytest.fixture(scope="module")
def connection():
    with Server() as server:
        yield tracejury.connect(f"{server.url}/", server.cli("token", "owner"))


def test_an_upload_can_be_searched_at_once_and_pages_into_a_frame(connection):
    project = connection.create_project("Runs")
    runs = (trace(id=f"r{n}", user=f"Ticket{n}", labels={"reward": n % 2, "n": n}) for n in range(210))
    assert project.upload(runs)["stored"] == 210
    assert [row["external_id"] for row in project.rows(q="ticket7")] == ["r7"]

    frame = pd.DataFrame(connection.project("Runs").rows(where="outcome=1", sort="-labels.n", column="labels.n"))
    assert list(frame["labels.n"]) == list(range(209, 0, -2))
    assert (frame["outcome"].dtype, frame["steps"].dtype) == ("float64", "int64")
    assert not frame.map(lambda cell: isinstance(cell, list | dict)).any(axis=None)

    connection.post(f"projects/{project.id}/views/", {"name": "First", "query": "where=labels.n<4"})
    address = f"{connection.url}/projects/{project.id}/triage/?where=labels.n%3C4&cursor=0-999"
    for view in ("First", "where=labels.n<4", address):
        assert [row["external_id"] for row in project.rows(view, where="outcome=0")] == ["r0", "r2"]


def test_a_file_takes_a_model_and_scores_and_its_bad_lines_are_named(connection, tmp_path):
    runs, scores = tmp_path / 'é "1".jsonl', tmp_path / "scores.csv"
    runs.write_text(json.dumps(trace(id="a", model="")) + "\nnot JSON\n")
    scores.write_text("id,resolved\na,true\n")
    project = connection.create_project("Files")
    with pytest.warns(UserWarning, match='é "1".jsonl, line 2'):
        project.upload(runs, model="fir", labels=scores)
    assert [(row["model"], row["outcome"]) for row in project.rows()] == [("fir", 1)]
    runs.write_bytes(b"PAR1 cut off")
    with pytest.raises(tracejury.ServerError, match="damaged"):
        project.upload(runs)


def test_a_mistake_is_named(connection):
    project = connection.create_project("Empty")
    with pytest.raises(tracejury.ServerError, match="nearest is “steps”"):
        project.rows(sort="stpes")
    with pytest.raises(ValueError, match="no filter 'wher'"):
        project.rows(wher="steps>1")
    with pytest.raises(LookupError, match="'Empty'"):
        connection.project("Emty")
    with pytest.raises(tracejury.ServerError) as refusal:
        tracejury.connect(connection.url, "wrong")
    assert refusal.value.status == 401
    assert connection.token not in repr(connection) + repr(project)


def test_it_knows_the_server_s_filters():
    assert set(FILTERS) == set(NAMES)
