"""The web server around a small app of the test's own, over real sockets."""

import json
import threading
import time
import tracemalloc
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead

import psutil
import pytest
from waitress import wasyncore

from ingest import limits
from reviewer.exports import urls
from tests.support.processes import PATIENCE, wait_for
from tests.support.routes import PARAMETER, routes
from tracejury.server import EXPORT_PATH, LONGEST_PAUSE_SECONDS, listen

PIECE = b"x" * limits.MB
LARGE = 24 * limits.MB  # past waitress's watermark and the kernel's buffers


class Site:
    def __init__(self):
        self.written = []
        self.may_export = threading.Event()
        self.listener = listen(self.answer, host="127.0.0.1", port=0)
        self.clients = ExitStack()

    def answer(self, request, start_response):
        start_response("200 OK", [])
        if request["PATH_INFO"].endswith("export.jsonl"):
            self.may_export.wait(PATIENCE)
        for _ in range(int(request["QUERY_STRING"] or 0) // len(PIECE)):
            yield PIECE
        self.written.append(request["PATH_INFO"])

    def ask(self, path, body=None, headers=None):
        client = HTTPConnection("127.0.0.1", int(self.listener.effective_port), timeout=PATIENCE)
        self.clients.enter_context(closing(client))
        client.request("POST" if body else "GET", path, body, headers or {})
        return client

    def pause_a_download(self, size=LARGE):
        client = self.ask(f"/page?{size}")
        wait_for(lambda: self.written and not any(each.requests for each in self.connections()), "the answer")
        return client

    def connections(self):
        return list(self.listener.active_channels.values())

    def in_the_loop(self, action):
        done = threading.Event()
        self.listener.trigger.pull_trigger(lambda: (action(), done.set()))
        assert done.wait(PATIENCE)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_MB", 1)
    site = Site()
    loop = threading.Thread(target=site.listener.run, daemon=True)
    loop.start()
    with site.clients:
        yield site
    site.may_export.set()
    site.listener.task_dispatcher.shutdown()
    site.in_the_loop(lambda: wasyncore.close_all(site.listener._map))
    loop.join(PATIENCE)


def test_twenty_paused_downloads_hold_no_thread_and_each_can_resume(site):
    paused = [site.ask(f"/page?{LARGE}") for _ in range(20)]
    wait_for(lambda: len(site.written) == 20, "every answer to be written while none is read")
    assert site.ask("/healthz").getresponse().status == 200
    assert len(paused[0].getresponse().read()) == len(paused[-1].getresponse().read()) == LARGE


def test_exports_that_are_still_being_written_leave_threads_for_other_requests(site):
    exports = [site.ask("/api/v1/projects/1/export.jsonl") for _ in range(20)]
    assert site.ask("/healthz").getresponse().status == 200
    assert site.written == ["/healthz"]
    site.may_export.set()
    assert [each.getresponse().status for each in exports] == [200] * 20


def test_the_routes_of_exports_and_no_others_use_their_threads():
    exports = [*routes(urls.pages), *routes(urls.api, "/api/v1/")]
    found = [route for route in routes() if EXPORT_PATH.search(PARAMETER.sub("csv", route))]
    assert sorted(found) == sorted(exports)


def test_a_paused_download_waits_in_a_few_files_and_not_in_memory(site):
    files = psutil.Process().num_fds()
    tracemalloc.start()
    try:
        site.pause_a_download(4 * LARGE)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 4 * limits.MB
    assert psutil.Process().num_fds() - files <= 5  # with both ends of the socket


def test_a_download_resumes_after_a_long_pause(site):
    client = site.pause_a_download()
    site.in_the_loop(lambda: site.listener.maintenance(time.time() + LONGEST_PAUSE_SECONDS / 2))
    assert len(client.getresponse().read()) == LARGE


def test_an_abandoned_download_is_dropped_and_cannot_pass_for_whole(site):
    client = site.pause_a_download()
    site.in_the_loop(lambda: site.listener.maintenance(time.time() + LONGEST_PAUSE_SECONDS * 2))
    wait_for(lambda: not site.connections(), "the connection to close")
    with pytest.raises((IncompleteRead, ConnectionError)):
        client.getresponse().read()


FORM = {"Content-Type": "multipart/form-data; boundary=b"}
OPENING = (
    '--b\r\nContent-Disposition: form-data; name="labels"; filename="scores.csv"\r\n\r\nid,score\r\n'
    '--b\r\nContent-Disposition: form-data; name="file"; filename="große.jsonl"\r\n\r\n'
).encode()
OVER = "is over the limit of 1 MB per upload (TRACEJURY_MAX_UPLOAD_MB)."


@pytest.mark.parametrize("sent_as", [b"".join, iter], ids=["with its length", "in chunks"])
def test_a_client_that_sends_all_of_a_huge_upload_is_told_the_file_and_the_limit(site, sent_as):
    answer = site.ask("/api/v1/projects/1/uploads/", sent_as([OPENING, b"x" * LARGE]), FORM).getresponse()
    assert (answer.status, json.load(answer)) == (413, {"detail": f"The upload of große.jsonl {OVER}"})
    wait_for(lambda: not site.connections(), "the connection to close")
    assert site.written == []


@pytest.mark.parametrize(
    ("headers", "opening", "subject"), [(FORM, OPENING, "The upload of große.jsonl"), ({}, b"{", "The request")]
)
def test_a_huge_body_is_refused_before_it_is_sent_in_words_that_a_page_shows(site, headers, opening, subject):
    answer = site.ask("/projects/1/uploads/", opening, headers | {"Content-Length": 10**12}).getresponse()
    assert (answer.status, answer.headers.get_content_type()) == (413, "text/plain")
    assert answer.read().decode() == f"{subject} {OVER}"
