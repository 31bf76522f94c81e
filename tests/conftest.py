import pytest
from hypothesis import settings

pytest_plugins = [
    f"tests.support.{name}" for name in ("projects", "server", "browser", "planted", "results", "open_study")
]

# The same examples on every run, and no deadline for a busy machine to miss.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATABASE_FIXTURES = {"django_db_setup", "_django_db_helper", "server", "team", "new_install"}


def pytest_addoption(parser):
    parser.addoption("--pictures", metavar="FOLDER", help="Where the walkthrough's test leaves its pictures.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what CI runs again on PostgreSQL. The slow browser tests are left out, unless they carry the mark."""
    for item in items:
        stores = DATABASE_FIXTURES.intersection(item.fixturenames) or item.get_closest_marker("django_db")
        if stores and "browser" not in item.fixturenames:
            item.add_marker("database")
