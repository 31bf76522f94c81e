"""A world in which every name is long, and has nowhere to break. Run it on a server's data."""

import json

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.urls import reverse

from ingest import ledger
from reviewer.accounts.links import sign_in_path
from reviewer.gate.actions import propose
from reviewer.projects.actions import upload_file
from tests.support.gate import stale
from tests.support.routes import paths
from tests.support.traces import jsonl, leaking
from tests.support.world import build_world

# A tag can be no longer.
NAME = "m" * 50
LONGER = "w" * 120


def with_long_tools(record):
    text = json.dumps(record)
    for tool in ("send", "read", "refund", "get_order"):
        text = text.replace(f'"{tool}"', f'"{tool}{LONGER}"')
    return json.loads(text)


def print_pages():
    """As JSON: the address of every page, and sign-in links for a lead who is an admin and for a reviewer."""
    world = build_world(NAME)
    lead = world.project.members.get(user=world.people["lead"])
    User.objects.filter(pk=lead.user_id).update(is_staff=True)
    named = {"task": {"id": LONGER}, "treatment": {LONGER: LONGER}, "labels": {"passed": True}}
    runs = [with_long_tools(leaking(f"{LONGER}{run}", model=f"{LONGER}{run}", **named)) for run in range(2)]
    upload = upload_file(world.project, ContentFile(jsonl(runs), name=f"{LONGER}.jsonl"))
    waiting = propose(lead, with_long_tools(stale(id=LONGER)))
    ledger.work()
    trace, other = upload.traces.order_by("pk")
    values = world.values | {"upload_id": upload.pk, "trace_id": trace.pk, "other_id": other.pk}
    pages = list(paths({name: [value] for name, value in values.items()}, only="^/(?!api/)"))
    pages.append(reverse("trace", args=[waiting.trace_id]))
    links = {who: sign_in_path(world.people[who]) for who in ("lead", "reviewer")}
    print(json.dumps({"pages": pages, "links": links}))
