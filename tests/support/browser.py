"""Chromium, driven by Playwright."""

import shutil

import pytest

from tests.support.require import require

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
VIOLATION = "CSP violation"
REPORT_VIOLATIONS = f"""
addEventListener("securitypolicyviolation", event =>
    console.error(`{VIOLATION}: ${{event.violatedDirective}} blocked ${{event.blockedURI}} on ${{event.documentURI}}`))
"""
TIMEOUT_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, under which Django refuses to query, so it ends with the module.

    Browser tests therefore set their data up through a `Server`, not through the ORM.
    """
    from playwright.sync_api import expect, sync_playwright

    chromium = require(shutil.which("chromium"), "chromium is not on PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
        yield browser


@pytest.fixture
def page_faults():
    """Uncaught script errors and CSP violations. Any that are left when the test ends fail it."""
    faults = []
    yield faults
    assert not faults, "\n".join(faults)


@pytest.fixture
def new_page(browser, page_faults):
    """Opens a signed-out page in a fresh context. Keywords go to Playwright's `new_context`."""
    contexts = []

    def note_violation(message):
        if message.text.startswith(VIOLATION):
            page_faults.append(message.text)

    def new_page(server, **options):
        context = browser.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", note_violation)
        context.on("weberror", lambda fault: page_faults.append(f"script error: {fault.error.stack or fault.error}"))
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()


def follow_sign_in_link(page, link):
    response = page.goto(link)
    assert response.ok, f"the sign-in link answered {response.status}"
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in as").click()


@pytest.fixture
def sign_in(new_page):
    def sign_in(server, name="owner", **options):
        page = new_page(server, **options)
        follow_sign_in_link(page, server.sign_in_url(name))
        return page

    return sign_in
