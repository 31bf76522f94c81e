"""A server's traces from a notebook or a script: `tracejury.connect(url, token)`."""

import json
import os
import shutil
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qs, quote, urlencode, urljoin, urlsplit
from uuid import uuid4

Json = dict[str, Any]
File = str | os.PathLike[str]

POLL_SECONDS = 0.5
SILENCE_SECONDS = 120
BUSY = (429, 503)
ATTEMPTS = 6
FILTERS = (
    *("q", "state", "risk", "severity", "detector", "tool", "model", "upload", "meta", "assignee", "tag"),
    *("since", "before", "flagged", "errored", "new", "group", "like", "where", "sort", "column"),
)
# What a page's address holds besides its view.
PAGING = ("cursor", "grouped", "page")


class ServerError(Exception):
    """The server refused, or could not be reached. `status` is its HTTP status, if it gave one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def connect(url: str, token: str) -> "Connection":
    """Checks the address and the token at once."""
    if urlsplit(url).scheme not in ("http", "https"):
        raise ValueError(f"The URL must start with http:// or https://, but is {url!r}.")
    connection = Connection(url.rstrip("/"), token.strip())
    connection.projects()
    return connection


@dataclass
class Connection:
    url: str
    token: str = field(repr=False)

    def projects(self) -> list["Project"]:
        return [Project(self, each["id"], each["name"]) for each in self.get("projects/")]

    def project(self, name_or_id: str | int) -> "Project":
        projects = self.projects()
        found = [project for project in projects if name_or_id in (project.id, project.name)]
        if len(found) == 1:
            return found[0]
        known = ", ".join(f"{project.name!r} (id {project.id})" for project in projects) or "none"
        raise LookupError(f"{len(found) or 'No'} projects of yours match {name_or_id!r}. You have {known}.")

    def create_project(self, name: str) -> "Project":
        return Project(self, self.post("projects/", {"name": name})["id"], name)

    def get(self, path: str, **query: Any) -> Any:
        """The JSON of any call under `/api/v1/`."""
        return self.send("GET", f"{path}?{urlencode(query, doseq=True)}" if query else path)

    def post(self, path: str, body: Any = None) -> Any:
        return self.send("POST", path, json.dumps(body or {}).encode(), {"Content-Type": "application/json"})

    def send(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Any:
        for attempt in range(1, ATTEMPTS + 1):
            status, wait, content = self._send_once(method, path, body, headers or {})
            if status not in BUSY or not wait.isdigit() or attempt == ATTEMPTS:
                break
            time.sleep(int(wait))
        return _answer(status, content)

    def _send_once(self, method: str, path: str, body: Any, headers: Mapping[str, str]) -> tuple[int, str, bytes]:
        """A bare connection follows no redirect, so the token goes to this server alone."""
        url = urlsplit(self.url)
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        if hasattr(body, "seek"):
            body.seek(0)
        try:
            with closing(kind(url.netloc, timeout=SILENCE_SECONDS)) as connection:
                signed = {**headers, "Authorization": f"Token {self.token}"}
                connection.request(method, f"{url.path}/api/v1/{path}", body, signed)
                response = connection.getresponse()
                return response.status, response.headers.get("Retry-After", ""), response.read()
        except (OSError, HTTPException) as error:
            raise ServerError(f"{self.url} did not answer: {error!r}") from error


@dataclass
class Project:
    connection: Connection = field(repr=False)
    id: int
    name: str

    def upload(
        self, traces: File | Iterable[Json], *, model: str = "", labels: File | None = None, timeout: float = 3600
    ) -> Json:
        """Send a file, or traces as dicts, and wait until they can be searched. Returns the upload's counts."""
        boundary = uuid4().hex
        with tempfile.TemporaryFile() as body:
            _write_form(body, boundary, traces, model, labels)
            headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "Content-Length": str(body.tell())}
            accepted = self.connection.send("POST", f"projects/{self.id}/uploads/", body, headers)
        upload = self._wait_for(accepted["id"], timeout)
        if upload["state"] != "done":
            raise ServerError(f"{upload['name']} failed after {upload['stored']} traces: {upload['error']}")
        if upload["rejections"]:
            first = upload["rejections"][0]
            place = f"{first['member'] or upload['name']}, line {first['line']}"
            warnings.warn(f"Some lines were left out. The first is {place}: {first['cause']}", stacklevel=2)
        return upload

    def rows(self, view: str = "", **filters: Any) -> list[Json]:
        """One flat dict for each trace of a view, which `pandas.DataFrame` takes."""
        return list(self.iter_rows(view, **filters))

    def iter_rows(self, view: str = "", **filters: Any) -> Iterator[Json]:
        """`view` is a saved view's name, a query string or a triage page's address. Keywords narrow it."""
        query = self._query(view, filters)
        while True:
            page = self.connection.get(f"projects/{self.id}/traces/", **query)
            if page["catching_up"] and "cursor" not in query:
                warnings.warn("Workers are still busy with this project, so rows may be missing.", stacklevel=3)
            for row in page["results"]:
                yield row | {"tags": ", ".join(row["tags"]), "url": urljoin(self.connection.url, row["url"])}
            if not page["next"]:
                return
            # Only the cursor, since behind a proxy the link's host may be another.
            query["cursor"] = parse_qs(urlsplit(page["next"]).query)["cursor"]

    def _query(self, view: str, filters: Json) -> dict[str, list[Any]]:
        if view and "=" not in view and "://" not in view:
            view = self._saved_view(view)
        elif "://" in view:
            view = urlsplit(view).query or "state=open"  # as the page opens
        query: dict[str, list[Any]] = parse_qs(view.removeprefix("?"))
        for name, value in filters.items():
            values = list(value) if isinstance(value, list | tuple | set) else [value]
            if name == "where":
                values = [*query.get(name, ()), *values]
            query[name] = values
        # The server passes over a misspelt name, which would select every trace.
        unknown = sorted(query.keys() - {*FILTERS, *PAGING})
        if unknown:
            raise ValueError(f"There is no filter {unknown[0]!r}. There are: {', '.join(FILTERS)}.")
        return {name: values for name, values in query.items() if name in FILTERS and values != [None]}

    def _saved_view(self, name: str) -> str:
        views = {view["name"]: view["query"] for view in self.connection.get(f"projects/{self.id}/views/")}
        if name not in views:
            raise LookupError(f"There is no saved view {name!r}. There are: {', '.join(views) or 'none'}.")
        return views[name]

    def _wait_for(self, upload_id: int, timeout: float) -> Json:
        deadline = time.monotonic() + timeout
        while True:
            upload = self.connection.get(f"uploads/{upload_id}/")
            if upload["state"] in ("failed", "deleting"):
                return upload
            if upload["state"] == "done" and not self._catching_up():
                return upload
            if time.monotonic() >= deadline:
                raise TimeoutError(f"After {timeout} s, workers are not done with upload {upload_id}. They go on.")
            time.sleep(POLL_SECONDS)

    def _catching_up(self) -> bool:
        return self.connection.get(f"projects/{self.id}/traces/", where="id=0")["catching_up"]


def _answer(status: int, content: bytes) -> Any:
    if status == 204:
        return None
    try:
        answer = json.loads(content)
    except ValueError:
        raise ServerError(f"The answer (status {status}) is not tracejury's JSON. Check the URL.", status) from None
    if status >= 300:
        raise ServerError(str(answer.get("detail", answer) if isinstance(answer, dict) else answer), status)
    return answer


def _write_form(body: IO[bytes], boundary: str, traces: File | Iterable[Json], model: str, labels: File | None) -> None:
    """On disk, since a file can be larger than memory."""

    def begin(disposition: str) -> None:
        body.write(f"\r\n--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode())

    def add_file(name: str, path: Path) -> None:
        begin(f"name=\"{name}\"; filename*=UTF-8''{quote(path.name, errors='replace')}")
        with path.open("rb") as file:
            shutil.copyfileobj(file, body)

    if model:
        begin('name="model"')
        body.write(model.encode())
    if labels:
        add_file("labels", Path(labels))
    if isinstance(traces, str | os.PathLike):
        add_file("file", Path(traces))
    else:
        begin('name="file"; filename="notebook.jsonl"')
        records = [traces] if isinstance(traces, Mapping) else traces
        body.writelines(f"{json.dumps(record)}\n".encode() for record in records)
    body.write(f"\r\n--{boundary}--\r\n".encode())
