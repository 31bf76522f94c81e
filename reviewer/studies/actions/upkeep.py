"""Rename a study, or delete one that was started by mistake."""

from django.db import transaction

from ingest.locks import hold_off_deletions
from reviewer.models import Label, Study
from reviewer.models.results import Adjudication, OutsideLabel
from reviewer.studies.jobs import begin_erasing
from reviewer.web.errors import Conflict


def rename_study(study: Study, name: str) -> None:
    """The log does not hash the name, so its head and every earlier bundle stay as they are."""
    study.name = name
    Study.in_any_state.filter(pk=study.pk).update(name=name)


def has_labels(study: Study) -> bool:
    """From anyone: a reviewer, even in practice, a model, an import or an adjudicator. Deleted traces' count too."""
    return (
        Label.objects.filter(assignment__study=study).exists()
        or OutsideLabel.objects.filter(item__study=study).exists()
        or Adjudication.objects.filter(item__study=study).exists()
        or any(gone.labels or gone.adjudications for gone in study.deleted_items.all())
    )


@transaction.atomic
def delete_study(study: Study) -> None:
    """Its traces stay, and its codebook stays locked."""
    hold_off_deletions(study.project_id)
    # Whoever stores a label takes this lock too, so none can arrive after the check.
    Study.in_any_state.select_for_update(no_key=True).filter(pk=study.pk).first()
    if has_labels(study):
        raise Conflict("This study has labels, so it cannot be deleted. You can close it.")
    Study.in_any_state.filter(pk=study.pk).update(state=Study.State.DELETING)
    study.pool.all().delete()
    study.invitations.all().delete()
    study.judge_runs.update(stopped="Its study was deleted.")
    begin_erasing(study)
