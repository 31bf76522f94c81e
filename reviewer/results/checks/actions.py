"""Check a judge run with a blinded study of the traces that it judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reviewer.access import visible_traces
from reviewer.models import Member, Study
from reviewer.models.judge import JudgeRun
from reviewer.notes.examples import example_families
from reviewer.studies import judged
from reviewer.studies.actions.design import preview, start_drawn
from reviewer.studies.design import Design, Method
from reviewer.web.errors import Conflict
from scoring.stats.allocation import items_needed

# Half an interval's width, in percentage points.
MARGINS = (10, 5, 3, 2)


def sizes(lead: Member, run: JudgeRun) -> dict[int, int]:
    """How many items each margin needs."""
    assert run.codebook
    examples = example_families(lead.project_id, run.codebook.parsed)
    strata = Counter(judged.strata_of(run, visible_traces(lead).exclude(family__in=examples)).values())
    if not strata:
        raise Conflict("The judge has answered about no trace that you can see, so there is nothing to check yet.")
    return {margin: items_needed(strata, margin / 100) for margin in MARGINS}


def checks_of(run: JudgeRun) -> list[Study]:
    """The studies that were drawn from this run, or from another wording of its questions."""
    assert run.codebook
    studies = Study.objects.filter(project_id=run.project_id, codebook__name=run.codebook.name).order_by("-pk")
    return [study for study in studies if study.design["stratify_by"].startswith(judged.PREFIX)]


def start_check(lead: Member, run: JudgeRun, size: int, reviewers: Sequence[str], **changes: Any) -> Study:
    """`changes` are further fields of the `Design`."""
    assert run.codebook
    design = Design(
        f"Check {len(checks_of(run)) + 1}: {run.codebook.name}"[:200],
        run.codebook.reference,
        reviewers,
        seats=1 if len(reviewers) == 1 else 2,
        filter=run.filter,
        method=Method.STRATIFIED,
        size=size,
        stratify_by=judged.source_of(run),
    )
    design = replace(design, **changes)
    draw = preview(lead, visible_traces(lead), design)
    # As the page of a new study proposes. Metadata often holds words that a reviewer needs.
    draw.design = replace(design, mask=[leak.path for leak in draw.leaks if not leak.path.startswith("metadata.")])
    return start_drawn(lead, draw)
