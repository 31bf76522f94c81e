from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from reviewer.access import ANALYST, access_project, blinding_studies
from reviewer.comparison import figures, sides
from reviewer.comparison.serializers import Picked
from reviewer.comparison.sides import View
from reviewer.models import Member
from reviewer.overview.views import download
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.runs import wording


def comparison(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    given = valid(Picked, request.GET)
    offered = sides.ready_views(member)
    context = {"member": member, "offered": offered, "by": given["by"], "blinding": blinding_studies(member)}
    context["triage_url"] = reverse("triage", args=[project_id])
    queries = (given["a"], given["b"])
    try:
        if given["by"] or not any(queries):
            split = sides.split(member, given["by"]) if given["by"] else sides.likeliest_split(member)
            offered["Values"] = split.views
            context["by"] = split.by
            if split.suggested and not any(queries):
                queries = split.suggested
        if any(queries):
            context |= _chosen(queries, offered)
            context |= _result(member, context["a"], context["b"])
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return render(request, "comparison/comparison.html", context, status=400 if "refusal" in context else 200)


def report(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    given = valid(Picked, request.GET)
    context = _chosen((given["a"], given["b"]), sides.ready_views(member))
    context |= _result(member, context["a"], context["b"])
    if not context["figures"]:
        return redirect(f"{reverse('comparison', args=[project_id])}?{context['asked']}")
    return download(member, "comparison", context | {"member": member})


def _chosen(queries: tuple[str, str], offered: dict[str, list[View]]) -> dict[str, Any]:
    a, b = (View(sides.label(query, offered), query) for query in map(sides.selection, queries))
    known = {view.query for views in offered.values() for view in views}
    offered["Filters"] = [view for view in dict.fromkeys((a, b)) if view.query not in known]
    return {"a": a, "b": b, "asked": urlencode({"a": a.query, "b": b.query})}


def _result(member: Member, a: View, b: View) -> dict[str, Any]:
    counted = figures.comparison(member, a.query, b.query)
    found = counted.figures
    context = {"counted": counted, "figures": found}
    if not found:
        return context
    return context | {
        "outcome": found["measures"][0],
        "headline": wording.headline(found),
        "left_out": wording.left_out(found),
    }
