from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.support.command import TRACEJURY
from tests.support.processes import free_port, listening


def test_presses_that_reach_different_processes_make_one_project(server):
    cookies = HTTPCookieProcessor()
    browser = build_opener(ProxyHandler({}), cookies)

    def post(url, **values):
        [csrf] = [cookie.value for cookie in cookies.cookiejar if cookie.name == "tracejury_csrf"]
        with browser.open(url, urlencode(values | {"csrfmiddlewaretoken": csrf}).encode()) as answer:
            return urlsplit(answer.url).path

    link = server.sign_in_url()
    browser.open(link).close()
    post(link)
    port = free_port()
    urls = [server.url, f"http://127.0.0.1:{port}"] * 3
    barrier = Barrier(len(urls))

    def press(url):
        browser.open(url).close()  # so that neither process is still starting
        barrier.wait()
        return post(url, name="Runs", submission="7" * 32)

    second = listening([*TRACEJURY, "web", "--port", str(port)], port, server.folder / "web.log", env=server.env)
    with second, ThreadPoolExecutor(len(urls)) as threads:
        landings = set(threads.map(press, urls))
    [project] = server.api().get("projects/")
    assert landings == {f"/projects/{project['id']}/"}
