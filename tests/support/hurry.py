"""A person at the keyboard, and a slow network."""

from contextlib import contextmanager

from playwright.sync_api import expect

LATENCY_MS = 300


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def look(page):
    """Wait, as a person would, until triage has stopped moving."""
    expect(page.locator("#triage-acts")).to_have_attribute("aria-busy", "false")


def act(page, *keys):
    look(page)
    press(page, *keys)


def write_note(page, text):
    press(page, "w")
    page.keyboard.type(f"{text}\n")


def arrive(page, name):
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)
    page.wait_for_load_state()


@contextmanager
def delayed(page, pattern):
    """Requests to these addresses reach the server only after the block has ended. Yields those that were made."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    yield held
    page.wait_for_timeout(LATENCY_MS)
    # Without a handler, what is held goes on by itself.
    page.unroute(pattern)
