"""A webhook on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import sleep

DRIP = "drip"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append((body, dict(self.headers)))
        answer = self.server.answers.pop(0) if self.server.answers else 200
        if answer == DRIP:
            self._drip()
            return
        self.send_response(answer)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()

    do_GET = do_POST

    def _drip(self):
        with suppress(OSError):
            for byte in b"HTTP/1.1 200 OK" + b"." * 200 + b"\r\n\r\n":
                self.wfile.write(bytes([byte]))
                sleep(0.05)

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """It gives its `answers` in turn, and then 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook/private-path"
        self.calls = []
        self.answers = []

    @property
    def messages(self):
        return [json.loads(body) for body, _ in self.calls]


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
