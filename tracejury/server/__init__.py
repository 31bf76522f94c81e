"""Waitress, set up so that no download or upload holds up anyone else."""

import re
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from waitress.adjustments import Adjustments
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

from ingest import limits
from tracejury.server.connections import Connection

THREADS = 8
# Writing an export can take minutes, so exports wait their turn for threads of their own.
EXPORT_THREADS = 4
EXPORT_PATH = re.compile(r"/(?:export/|export\.\w+|bundle\.zip)\Z")
LONGEST_PAUSE_SECONDS = 3600


def listen(application: Callable[..., Any], **options: Any) -> "Listener":
    """`options` are waitress's. The result's `run` answers requests on every address of the host."""
    adjustments = Adjustments(
        connection_limit=800,  # each browser keeps several open
        asyncore_use_poll=True,
        max_request_body_size=(limits.MAX_UPLOAD_MB + 1) * limits.MB,
        recv_bytes=2**20,
        **options,
    )
    sockets: dict[int, Any] = {}
    threads = Threads()
    listeners = [
        Listener(application, sockets, dispatcher=threads, adj=adjustments, sockinfo=address)
        for address in adjustments.listen
    ]
    return listeners[0]


class Threads:
    def __init__(self) -> None:
        self.exports = ThreadedTaskDispatcher()
        self.exports.set_thread_count(EXPORT_THREADS)
        self.others = ThreadedTaskDispatcher()
        self.others.set_thread_count(THREADS)

    def add_task(self, connection: Connection) -> None:
        request = connection.requests[0]
        if not request.error and EXPORT_PATH.search(request.path):
            self.exports.add_task(connection)
        else:
            self.others.add_task(connection)

    def shutdown(self) -> None:
        self.others.shutdown()
        self.exports.shutdown()


class Listener(TcpWSGIServer):
    channel_class = Connection

    def maintenance(self, now: float) -> None:
        """Waitress would cut a download that resumes after two minutes, and keep one that never does for ever."""
        for connection in self.active_channels.values():
            patience = LONGEST_PAUSE_SECONDS if connection.total_outbufs_len else self.adj.channel_timeout
            if not connection.requests and connection.last_activity < now - patience:
                with suppress(OSError):
                    connection.socket.shutdown(socket.SHUT_RDWR)  # the loop sees the hang-up, and closes it
