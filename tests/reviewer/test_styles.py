from django.conf import settings

from reviewer.templatetags.styles import STYLESHEETS


def test_every_stylesheet_has_one_place_in_the_cascade():
    on_disk = [path.name for path in (settings.ASSETS / "static").rglob("*.css")]
    assert sorted(STYLESHEETS) == sorted(on_disk)
