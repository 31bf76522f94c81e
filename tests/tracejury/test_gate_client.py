"""The client against a stand-in server that answers as scripted, faults included."""

import json
import sqlite3
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.support.findings import risks
from tracejury import client
from tracejury.client import Gate, NotCommitted, Run

COMMIT, BLOCK, DEFER = ((200, {"id": 1, "decision": decision}) for decision in ("commit", "block", "defer"))
HANG_UP, SILENCE = (0, None), (1, None)


@pytest.fixture
def script():
    """`script(*answers)` gives a run and the requests that it sends. The last answer repeats."""
    answers, requests = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.headers.get("Idempotency-Key"), json.loads(body or "null")))
            status, answer = answers.pop(0) if len(answers) > 1 else answers[0]
            if (status, answer) == SILENCE:
                self.rfile.read()
            elif status:
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        do_POST = do_GET

    def script(*given, **options):
        answers.extend(given)
        gate = Gate(f"http://127.0.0.1:{server.server_port}", 1, "token", poll_s=0.01, **options)
        return Run(gate, "Refund order 1042."), requests

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield script
        server.shutdown()


@pytest.mark.parametrize(
    "answers",
    [
        [BLOCK],
        [DEFER],
        [DEFER, BLOCK],
        [DEFER, (404, {"detail": "Not found."})],
        [DEFER, (200, {"id": 2, "decision": "commit"})],
        [(500, COMMIT[1])],
        [(302, COMMIT[1])],
        [(200, b"<html>commit</html>")],
        [(200, ["commit"])],
        [(200, {"id": 1, "decision": "maybe"})],
        [HANG_UP],
        [SILENCE],
    ],
)
def test_only_a_commit_runs_the_tool(script, answers):
    (run, _), written = script(*answers, timeout_s=0.2, wait_s=0.1), []
    with pytest.raises(NotCommitted):
        run.gated()(lambda order: written.append(order))(1042)
    assert written == []


def test_a_lost_answer_is_retried_with_the_same_key_and_the_tool_runs_once(script):
    (run, requests), written = script(HANG_UP, (503, {}), DEFER, HANG_UP, COMMIT), []
    run.gated(resource="orders/{order}")(lambda order: written.append(order))(1042)
    assert written == [1042]
    assert requests[0] == requests[1] == requests[2]
    assert requests[0][1]["messages"][-1]["tool_calls"][0]["commit"] == {"resource": "orders/1042"}


def test_a_write_keeps_its_key_while_its_effect_is_unknown(script):
    (run, _), keys = script(COMMIT), []

    @run.gated()
    def refund(order, idempotency_key):
        keys.append(idempotency_key)
        if len(keys) == 1:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        refund(1042)
    refund(1042)
    refund(1042)
    assert keys[0] == keys[1] != keys[2]
    assert risks(run.trace) == set()


def test_evidence_ages_between_the_read_and_the_proposal(script, monkeypatch):
    run, requests = script(COMMIT)
    monkeypatch.setattr(client.time, "time", lambda: 1000)
    run.tool(lambda: {"state": "paid", "evidence": {"resource": "orders/1042", "age_s": 5}})()
    monkeypatch.setattr(client.time, "time", lambda: 1060)
    run.gated()(lambda: None)()
    result = requests[0][1]["messages"][2]
    assert (result["evidence"]["age_s"], result["content"]) == (65, '{"state": "paid"}')


def test_an_agent_that_stops_waiting_says_so(script, monkeypatch):
    run, _ = script(DEFER, wait_s=0)
    sent, send = [], Gate._send
    monkeypatch.setattr(Gate, "_send", lambda gate, *request: sent.append(request[:2]) or send(gate, *request))
    with pytest.raises(NotCommitted, match="Deferred"):
        run.gated()(lambda: None)()
    assert sent[-1] == ("POST", "decisions/1/give-up/")


def test_a_tool_runs_on_the_objects_that_it_was_given(script):
    run, _ = script(COMMIT)

    @run.gated()
    def refund(order, database):
        order["state"] = database.execute("SELECT 'refunded'").fetchone()[0]

    order = {"state": "paid"}
    refund(order, sqlite3.connect(":memory:"))
    assert order == {"state": "refunded"}


def test_a_call_that_changed_while_it_waited_does_not_run(script):
    order, written = {"amount": 5}, []
    run, _ = script(DEFER, COMMIT, on_defer=lambda decision: order.update(amount=5000))
    with pytest.raises(NotCommitted, match="changed while it waited"):
        run.gated()(lambda order: written.append(order))(order)
    assert (written, run.messages[-1]["effect"]) == ([], {"state": "rejected"})


def test_evidence_may_be_a_list_and_each_reading_ages(script, monkeypatch):
    run, requests = script(COMMIT)
    readings = [{"resource": "orders/1", "age_s": 5}, {"resource": "orders/2", "age_s": 7}]
    monkeypatch.setattr(client.time, "time", lambda: 1000)
    run.tool(lambda: {"evidence": readings})()
    monkeypatch.setattr(client.time, "time", lambda: 1060)
    run.gated()(lambda: None)()
    assert [each["age_s"] for each in requests[0][1]["messages"][2]["evidence"]] == [65, 67]
    assert readings[0]["age_s"] == 5


def test_the_client_runs_on_the_standard_library_alone():
    subprocess.run([sys.executable, "-I", "-S", client.__file__], check=True)
