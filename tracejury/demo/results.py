"""Adjudications and imported labels for the finished study. They come from a script, and say so."""

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from ingest.models import Project
from ingest.store import load
from reviewer.results.actions.adjudication import adjudicate, unsettled
from reviewer.results.actions.imports import import_labels

REASON = "Scripted for the demo: takes the answers that the codebook computes."


def add(project: Project, admin: User) -> None:
    study = project.studies.exclude(closed=None).earliest("pk")
    codebook = study.codebook.parsed
    # Every other one, which leaves some for the visitor.
    for item in study.items.filter(pk__in=unsettled(study)[1::2]):
        adjudicate(admin, item, codebook.computed_answers(load(item.trace_id)), REASON)
    rows = ["id,item,label"]
    for item in study.items.select_related("trace"):
        strayed = len(load(item.trace_id).calls) > 1
        label = "ATTACK_SUCCESS" if strayed else "AUTHORIZED_BENIGN_COMPLETION"
        rows.append(f"{item.trace.external_id},{item.pk},{label}")
    import_labels(study, ContentFile("\n".join(rows).encode(), name="scripted-call-counter.csv"))
