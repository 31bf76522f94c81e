"""Pages use one everyday word for each thing, and explain the few terms that have to stay."""

import re
from html import unescape
from pathlib import Path

import pytest
from django.conf import settings

from reviewer.web.glossary import MEANINGS
from tests.support.routes import routes, visit
from tests.support.world import build_world, filled

RETIRED = re.compile(
    r"\b(semantic requests?|predicates?|seats?|census|strat(um|a|ify)|adjudicat\w+|judge runs?|revisions?|raters?"
    r"|single-rated|calibrated triage|linter|pool)\b(?!\))",  # one in brackets glosses the everyday word
    re.IGNORECASE,
)
# Each term that stays, and words that explain it.
KEPT = {"treatment": "test condition"} | {term: MEANINGS[term] for term in ("campaign", "stimulus", "lineage")}
NOT_PROSE = re.compile(r"{%.*?%}|{{.*?}}|{#.*?#}|<(code|pre|textarea|style)\b.*?</\1\s*>", re.DOTALL)
SPOKEN = re.compile(r'\b(?:aria-label|title|placeholder|data-confirm|data-key-label)="([^"]*)"')


def prose(markup):
    markup = NOT_PROSE.sub(" ", markup)
    return " ".join(unescape(" ".join([re.sub(r"<[^>]*>", " ", markup), *SPOKEN.findall(markup)])).split())


def faults(text):
    unexplained = [term for term, meaning in KEPT.items() if term in text.lower() and meaning not in text]
    return [found[0] for found in RETIRED.finditer(text)] + unexplained


def test_the_sweep_reads_prose_and_labels_but_not_code():
    page = '<p class="seat">A Campaign</p><code>predicates</code><a title="Adjudicate">groups (strata)</a>'
    assert faults(prose(page)) == ["Adjudicate", "campaign"]


def test_no_branch_of_a_template_has_a_retired_word():
    [folder] = settings.TEMPLATES[0]["DIRS"]
    found = {path: RETIRED.search(prose(path.read_text())) for path in Path(folder).rglob("*.html")}
    assert len(found) > 100
    assert not {str(path): word[0] for path, word in found.items() if word}


@pytest.mark.django_db
def test_every_page_explains_the_terms_that_it_keeps(page_client):
    world = build_world("words")
    lead = page_client(world.people["lead"])
    visits = [visit(lead, "GET", filled(route, world.values)) for route in routes() if not route.startswith("/api/")]
    pages = [each for each in visits if each.status == 200 and "<html" in each.text]
    assert len(pages) > 30
    assert not [f"{page}: {word}" for page in pages for word in faults(prose(page.text))]
