"""One signed POST to a host that the admin allows."""

import hmac
import socket
import threading
import time
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import ip_address
from ssl import SSLError
from urllib.parse import SplitResult, urlsplit, urlunsplit

from django.conf import settings

from reviewer.web.errors import Refused

TIMEOUT_SECONDS = 5.0


class NotDelivered(Exception):
    """The message is shown to leads, so it quotes neither the address nor the answer."""


def allowed_address(url: str) -> SplitResult:
    parts = _parsed(url)
    host = parts.hostname or ""
    if host not in settings.WEBHOOK_HOSTS:
        raise Refused(f"{host} may not be called. An admin can add it to TRACEJURY_WEBHOOK_HOSTS.")
    if parts.scheme != "https" and not _is_loopback(host):
        raise Refused("The address must start with https://. Only this machine's own may use http://.")
    return parts


def post(url: str, secret: str, message_id: str, body: bytes) -> int:
    """Returns the status of an answer that accepts the message."""
    try:
        status = _exchange(allowed_address(url), body, _headers(secret, message_id, body))
    except Refused as refusal:
        raise NotDelivered(str(refusal)) from refusal
    except TimeoutError as error:
        raise NotDelivered(f"No answer came in {TIMEOUT_SECONDS:g} seconds.") from error
    except SSLError as error:
        raise NotDelivered("No secure connection could be made. Check the host's certificate.") from error
    except (OSError, HTTPException, UnicodeError) as error:
        raise NotDelivered("The host cannot be reached, or broke the connection.") from error
    if 300 <= status < 400:
        raise NotDelivered(f"Answered {status}, a redirect, which is never followed.")
    if not 200 <= status < 300:
        raise NotDelivered(f"Answered {status}.")
    return status


def _parsed(url: str) -> SplitResult:
    unusable = Refused("Give the webhook's whole address, starting with https://.")
    if not url.isascii() or not url.isprintable() or " " in url or "\\" in url:
        raise unusable
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise unusable from None
    if parts.scheme not in ("http", "https") or not parts.hostname or port == 0:
        raise unusable
    if "@" in parts.netloc:
        raise Refused("Leave the user name and password out of the address.")
    return parts


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    """As the Standard Webhooks specification has them."""
    timestamp = str(int(time.time()))
    key = b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "tracejury",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }


def _exchange(address: SplitResult, body: bytes, headers: dict[str, str]) -> int:
    """`http.client` knows no redirects and no proxies. The answer's body is never read."""
    kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
    port = address.port or kind.default_port
    target = urlunsplit(("", "", address.path or "/", address.query, ""))
    with closing(kind(address.hostname or "", port, timeout=TIMEOUT_SECONDS)) as connection:
        connection.connect()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        # A socket's timeout starts again with each byte, so an answer that drips would never reach it.
        timer = threading.Timer(TIMEOUT_SECONDS, _cut, [connection.sock])
        timer.start()
        try:
            connection.request("POST", target, body, headers)
            with connection.getresponse() as answer:
                return answer.status
        except (OSError, HTTPException):
            if time.monotonic() >= deadline:
                raise TimeoutError from None
            raise
        finally:
            timer.cancel()


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
