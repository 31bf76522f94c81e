import pytest
from click.testing import CliRunner

from tracejury.cli import main


@pytest.fixture
def cli(monkeypatch):
    """Runs a command in this process, where the test database is already migrated."""
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # commands set it; this puts it back
    monkeypatch.setattr("django.core.management.call_command", lambda *args, **options: None)
    monkeypatch.setattr("django.setup", lambda: None)

    def cli(*args, stdin=None):
        return CliRunner().invoke(main, list(map(str, args)), input=stdin, catch_exceptions=False)

    return cli
