"""What `serve` and `web` share."""

import os
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from tracejury.cli._database import sign_in_url, start_django
from tracejury.home import home

if TYPE_CHECKING:
    from django.contrib.auth.models import User

LOOPBACK = ("127.0.0.1", "localhost")
OPTIONS = (
    click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True),
    click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on."),
    click.option("--public-url", envvar="TRACEJURY_PUBLIC_URL", help="The URL that other people open."),
    click.option("--demo", is_flag=True, help="Add a demo project, once."),
)


def web_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def start_web(port: int, host: str, public_url: str | None, demo: bool) -> Any:
    """Migrate, listen and say where. The server's `run` then answers requests."""
    url = _url(host, port, public_url)
    start_django()
    server = _listen(host, port, url)
    (home() / "url").write_text(url)
    admin = _prepare(demo)
    click.echo(f"tracejury is at {url} (data in {home()}). Ctrl-C stops it.")
    if not admin.has_usable_password():
        click.echo(f"One-time sign-in link for {admin.username}: {sign_in_url(admin)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return server


def _url(host: str, port: int, public_url: str | None) -> str:
    if not public_url:
        if host not in LOOPBACK:
            raise click.UsageError("--host needs --public-url, the URL that other people will open.")
        return f"http://{host}:{port}"
    parts = urlsplit(public_url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise click.UsageError("--public-url takes a scheme and a host, as in https://traces.example.com")
    os.environ["TRACEJURY_PUBLIC_URL"] = public_url
    return public_url.rstrip("/")


def _listen(host: str, port: int, url: str) -> Any:
    from django.core.wsgi import get_wsgi_application

    from tracejury.server import listen

    proxy = os.environ.get("TRACEJURY_TRUSTED_PROXY")
    try:
        return listen(
            get_wsgi_application(),
            host=host,
            port=port,
            url_scheme=urlsplit(url).scheme,
            **({"trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-for"}} if proxy else {}),
        )
    except (OSError, ValueError) as error:
        message = f"cannot listen on {host}:{port}: {error}. Choose another --port or --host."
        raise click.ClickException(message) from error


def _prepare(demo: bool) -> "User":
    from reviewer.accounts.users import first_admin
    from scoring.jobs import rescore_outdated

    rescore_outdated()
    admin = first_admin()
    if demo:
        from tracejury.demo import add_demo

        add_demo(admin)
    return admin
