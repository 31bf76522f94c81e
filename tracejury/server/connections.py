"""One client's connection: an answer never waits for its reader, and a body past the limit is refused by name."""

import json
import re
import socket
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from ingest import limits

# Each write reads this much back to try the socket. Waitress's megabytes make a paused reader costly.
SEND_BYTES = 128 * 1024
OPENING_BYTES = 64 * 1024
FILE_NAME = re.compile(rb'; name="?file"?; filename="([^\r\n]{1,1000})"')


class _TooLarge(RequestEntityTooLarge):
    """In the shapes of the app's own refusals."""

    def __init__(self, path: str, opening: bytes) -> None:
        name = FILE_NAME.search(opening)
        subject = f"The upload of {name[1].decode(errors='replace')}" if name else "The request"
        super().__init__(f"{subject} is {limits.over('MAX_UPLOAD_MB')}.")
        self.path = path

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        kind, body = "text/plain; charset=utf-8", self.body
        if self.path.startswith("/api/"):
            kind, body = "application/json", json.dumps({"detail": self.body})
        headers = [("Content-Type", kind), ("X-Content-Type-Options", "nosniff")]
        return f"{self.code} {self.reason}", headers, body.encode()


class _Request(HTTPRequestParser):
    opening = b""  # of the body

    def received(self, data: bytes) -> int:
        in_body = self.headers_finished
        consumed = super().received(data)
        if in_body:
            self.opening += data[: OPENING_BYTES - len(self.opening)]
        if isinstance(self.error, RequestEntityTooLarge):
            self.error: RequestEntityTooLarge = _TooLarge(self.path, self.opening)
            self.completed = not self._name_may_follow()
        return consumed

    def _name_may_follow(self) -> bool:
        is_form = self.headers.get("CONTENT_TYPE", "").startswith("multipart/")
        return is_form and len(self.opening) < OPENING_BYTES and not FILE_NAME.search(self.opening)


class Connection(HTTPChannel):
    parser_class = _Request
    body_refused = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.sendbuf_len = SEND_BYTES

    def _flush_outbufs_below_high_watermark(self) -> None:
        """Waitress would wait here for a slow reader. Instead, what is unsent grows in one temporary file.

        A higher watermark would not do: it also says when to drop the buffer of a reader who keeps up.
        """
        if self.total_outbufs_len > self.adj.outbuf_high_watermark:
            self.current_outbuf_count = 0

    def service(self) -> None:
        self.body_refused = isinstance(self.requests[0].error, _TooLarge)
        super().service()

    def received(self, data: bytes) -> bool:
        return not self.body_refused and super().received(data)

    def handle_close(self) -> None:
        """Most clients send a whole body before they read. Closing on them would lose the refusal."""
        if self.body_refused and self.will_close and not self.total_outbufs_len:
            self.will_close: bool = False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                return
        super().handle_close()
