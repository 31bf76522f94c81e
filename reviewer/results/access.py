from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from reviewer.access import access_results
from reviewer.models import Item, Member, Study
from reviewer.results.past_imports import past_imports


def access_item(user: Any, item_id: int) -> tuple[Member, Item]:
    """An item with everyone's labels."""
    item = get_object_or_404(Item, pk=item_id, practice=False)
    member, item.study = access_results(user, item.study_id)
    return member, item


def access_import(user: Any, study_id: int, number: int) -> Study:
    """The study, once it is known to have this import."""
    _, study = access_results(user, study_id)
    if all(each.number != number for each in past_imports(study)):
        raise Http404
    return study
