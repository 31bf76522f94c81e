"""Call a running server's API, as a user's script would."""

import json
from dataclasses import dataclass
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from tests.support.processes import PATIENCE, wait_for
from tests.support.traces import jsonl


@dataclass
class Api:
    """Paths are relative to /api/v1/. All but `send` insist on success and return the parsed answer."""

    url: str
    token: str = ""

    def send(self, method, path, body=None, headers=None):
        """The status and the bytes of the answer."""
        headers = {"Authorization": f"Token {self.token}", **(headers or {})}
        request = Request(urljoin(f"{self.url}/api/v1/", path), body, headers, method=method)
        try:
            response = build_opener(ProxyHandler({})).open(request, timeout=PATIENCE)
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read()

    def get(self, path):
        return self._call("GET", path)

    def rows(self, path):
        """The results of every page of a list."""
        while path:
            page = self.get(path)
            yield from page["results"]
            path = page["next"]

    def post(self, path, body=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self._call("POST", path, json.dumps(body or {}).encode(), headers)

    def put(self, path, body):
        return self._call("PUT", path, json.dumps(body).encode(), {"Content-Type": "application/json"})

    def post_file(self, path, name, content):
        boundary = uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = [head.encode(), content, f"\r\n--{boundary}--\r\n".encode()]
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "Content-Length": sum(map(len, body))}
        return self._call("POST", path, body, headers)

    def upload(self, project_id, traces, name="traces.jsonl", *, wait=True):
        """Upload traces, or a file's bytes, and return the upload's status once it is done or has failed."""
        content = traces if isinstance(traces, bytes) else jsonl(traces)
        accepted = self.post_file(f"projects/{project_id}/uploads/", name, content)
        return self.wait(accepted["id"]) if wait else accepted

    def wait(self, upload_id):
        def ended():
            status = self.get(f"uploads/{upload_id}/")
            return status["state"] in ("done", "failed") and status

        return wait_for(ended, f"upload {upload_id} to end")

    def _call(self, method, path, body=None, headers=None):
        status, answer = self.send(method, path, body, headers)
        assert status < 300, f"{method} {path} answered {status}: {answer[:500]!r}"
        return json.loads(answer) if answer else None
