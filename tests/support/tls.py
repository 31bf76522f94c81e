"""A server behind nginx, which ends TLS on loopback with a throw-away certificate."""

import shutil
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.processes import free_port, listening
from tests.support.require import require
from tests.support.server import Server

# The `location` block is the one in docs/deploying.md.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location / {{
            proxy_pass {upstream};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $remote_addr;
            client_max_body_size 0;
        }}
    }}
}}
"""
CERTIFY = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"


@contextmanager
def behind_tls(folder):
    nginx = require(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx is not installed")
    openssl = require(shutil.which("openssl"), "openssl is not on PATH")
    subprocess.run([openssl, *CERTIFY.split()], cwd=folder, check=True, capture_output=True)
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    with Server(env={"TRACEJURY_PUBLIC_URL": url, "TRACEJURY_TRUSTED_PROXY": "127.0.0.1"}) as server:
        (folder / "nginx.conf").write_text(CONFIG.format(port=port, upstream=server.url))
        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with listening(command, port, folder / "nginx.log"):
            yield SimpleNamespace(url=url, sign_in_url=server.sign_in_url)
