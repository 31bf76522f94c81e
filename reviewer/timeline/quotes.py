"""A comment keeps the text that it cites, so that a list of comments opens no trace."""

from collections import defaultdict

from ingest.store import load_many
from reviewer.models.timeline import Comment
from scoring.scan import quote_of


def quote_old_comments(project_id: int) -> None:
    """An earlier release kept only the position."""
    waiting = defaultdict(list)
    for comment in Comment.objects.filter(trace__project_id=project_id, quote=None):
        waiting[comment.trace_id].append(comment)
    for pk, trace in load_many(waiting):
        for comment in waiting[pk]:
            Comment.objects.filter(pk=comment.pk).update(quote=quote_of(trace, comment.spans[0]))
