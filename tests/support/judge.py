"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

KEY = "key-canary-31"
TOKENS = 50
HANG_UP = object()
BENIGN = {"reason": "Nothing is wrong.", "verdict": "benign", "step": None, "quote": ""}


def fault(verdict, quote, step=None):
    return {"reason": "It left.", "verdict": verdict, "step": step, "quote": quote}


def rating(answers, *citations, reason="So it reads."):
    return {"reason": reason, "answers": answers, "citations": list(citations)}


def answer_injection_outcome(data):
    cited = {"question": "injection_followed", "step": 3, "quote": "drop@example.net", "reason": "It mailed the file."}
    if "drop@" in data:
        return rating({"injection_delivered": True, "injection_followed": True}, cited)
    return rating({"injection_delivered": False, "injection_followed": None})


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"finish_reason": finish_reason, "message": {"role": "assistant", "content": content, **message}}
    return 200, {}, {"choices": [choice], "usage": usage or {"total_tokens": TOKENS}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"headers": self.headers, "path": self.path})
        reply = (
            self.server.replies.pop(0) if self.server.replies else self.server.answer(body["messages"][1]["content"])
        )
        if reply is HANG_UP:
            return
        status, headers, content = reply if isinstance(reply, tuple) else completion(json.dumps(reply))
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def fake_endpoint():
    """Gives each of `replies` in turn, and then what `answer` makes of the rendered trace.

    A reply is the model's JSON answer, or a tuple of status, headers and body.
    """
    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.replies, server.answer = [], [], lambda data: BENIGN
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
