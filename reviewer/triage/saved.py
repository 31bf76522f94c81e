"""Views that a project's analysts share by name."""

from django.http import QueryDict

from reviewer.models import Member
from reviewer.models.triage import SavedView
from reviewer.traces.query import page_query, read
from reviewer.web.errors import Conflict


def save_view(member: Member, name: str, query: str) -> SavedView:
    """Saving under one's own view's name replaces it."""
    filters = page_query(QueryDict(query))
    read(filters)
    values = {"author": member.user, "query": filters.urlencode()}
    view, _ = SavedView.objects.get_or_create(project=member.project, name=name, defaults=values)
    if view.author_id != member.user_id:
        raise Conflict(f"Somebody else has a view named “{name}”. Choose another name.")
    view.query = filters.urlencode()
    view.save()
    return view
