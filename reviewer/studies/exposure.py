"""What a reviewer had seen of a study's traces when they joined its pool. From then on the blind holds."""

from ingest.trace import Json
from reviewer.access import held_by
from reviewer.models import Assignment, Item, Member, Study
from reviewer.models.studies import UnblindedView

SENTENCES = {
    "designed": "Designed the study, so knows its filter, strata and masks.",
    "role": "As {}, could list these traces with their findings before joining.",
    "late_lead": "Joined after the start as a lead, who may watch the labels come in.",
    "opened": "Had opened {:,} of the items unblinded.",
    "labelled": "Had labelled {:,} of the items in other studies.",
    "results": "Had seen the results of {:,} of the studies that hold these traces.",
    "exports": "Had made {:,} of the project's trace exports.",
}
# The API keeps the released sentences.
ON_SCREEN = SENTENCES | {"designed": "Designed the study, so knows its filter, groups and masks."}


def exposure_of(member: Member, study: Study, *, late: bool) -> Json:
    """The keys of `SENTENCES` that apply. A replay or another revision of an item counts as the item."""
    views = UnblindedView.objects.filter(user_id=member.user_id, project_id=study.project_id)
    others = Study.objects.filter(project_id=study.project_id, pool__user_id=member.user_id)
    seats = Assignment.objects.filter(labelled=True, study__in=others, reviewer=member.user_id)
    read = Item.objects.filter(held_by([study]), study__in=views.values("study"))
    items = study.items.filter(practice=False)
    found = {
        "designed": study.design["started_by"] == member.user.username,
        "role": member.role if member.triages else "",
        "late_lead": late and member.leads,
        "opened": items.filter(family__in=views.values("trace__family")).count(),
        "labelled": items.filter(family__in=seats.values("item__family")).count(),
        "results": read.values("study").distinct().count(),
        "exports": views.filter(trace=None, study=None).count(),
    }
    return {name: value for name, value in found.items() if value}


def describe(exposure: Json, sentences: dict[str, str] = ON_SCREEN) -> list[str]:
    return [sentence.format(exposure[name]) for name, sentence in sentences.items() if name in exposure]
