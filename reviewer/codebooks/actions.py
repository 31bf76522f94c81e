"""Save, find and lock a project's codebooks."""

import re
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from ingest.fields import storable
from ingest.models import Project, StoredTrace
from ingest.store import load_many
from reviewer.web.errors import Conflict, Refused
from scoring.codebooks import Codebook, CodebookError, builtin, builtin_names, parse
from scoring.codebooks.leaks import leaks
from scoring.codebooks.loading import MAX_BYTES, decode
from scoring.codebooks.writing import next_version, one_question, yes_or_no
from scoring.models import StoredCodebook

DEFAULT = "security-endpoint"
WITHOUT_PLANS = "agent-failures"
LEAKY = "leaky-example"
SAMPLED_FOR_PLANS = 25
NAME_FROM_QUESTION = 60


class Leaky(Refused):
    """The linter refused the lock. It takes `override`."""


class OtherDraft(Conflict):
    def __init__(self, draft: StoredCodebook) -> None:
        super().__init__(f"{draft} already has a draft with other text. Save again to replace it, or rename yours.")
        self.sha256 = draft.sha256


def versions(project: Project, name: str | None = None) -> list[list[StoredCodebook]]:
    """Each codebook's versions, highest first. A shipped one that was never locked comes unsaved."""
    stored = project.codebooks.order_by("-pk")
    found = list(stored if name is None else stored.filter(name=storable(name)))
    taken = {each.reference for each in found}
    shipped = (_row(project, builtin(each)) for each in builtin_names() if name in (None, each))
    by_name: dict[str, list[StoredCodebook]] = {}
    for each in [*found, *(each for each in shipped if each.reference not in taken)]:
        by_name.setdefault(each.name, []).append(each)
    names = sorted(by_name, key=lambda each: (each in builtin_names(), each != DEFAULT, each == LEAKY))
    return [sorted(by_name[each], key=_version_order, reverse=True) for each in names]


def choices(project: Project) -> list[tuple[str, str]]:
    """A reference and a label for each version that can be used."""
    return [
        (each.reference if at else each.name, f"{each}{' (draft)' if each.is_draft else ''}")
        for own in versions(project)
        for at, each in enumerate(own)
    ]


def suggested(project: Project, traces: QuerySet[StoredTrace]) -> str:
    """The project's own newest codebook, or else a shipped one that fits: DEFAULT needs a plan in each trace."""
    first = versions(project)[0][0].name
    if first != DEFAULT:
        return first
    newest = traces.order_by("-pk").values_list("pk", flat=True)[:SAMPLED_FOR_PLANS]
    if all(trace.authorization.get("plan") is not None for _, trace in load_many(newest)):
        return DEFAULT
    return WITHOUT_PLANS


def find(project: Project, reference: str) -> StoredCodebook:
    """NAME@VERSION, or NAME for its highest version. It locks nothing."""
    name, _, version = reference.partition("@")
    for own in versions(project, name):
        found = next((each for each in own if version in ("", each.version)), None)
        if found:
            return found
    raise Refused(f"There is no codebook named {reference!r}. The known ones are: {', '.join(dict(choices(project)))}.")


def lock(project: Project, name: str, override: bool = False) -> StoredCodebook:
    """Lint a codebook and fix its text for good. Locking it again changes nothing."""
    with transaction.atomic():
        _take_turns(project)
        stored = find(project, name)
        if stored.locked_at:
            return stored
        found = [str(leak) for leak in leaks(stored.parsed)]
        if found and not override:
            raise Leaky(f"{stored} is not blind to treatment. {' '.join(found)} Fix it, or lock it with an override.")
        stored.locked_at = timezone.now()
        stored.overridden_leaks = found
        stored.save()
    return stored


def save_draft(project: Project, source: str, replacing: str | None = None) -> StoredCodebook:
    """Store the version that the text names, in place of an earlier draft of that version.

    An editor gives the hash of the text that it opened as `replacing`, so that no other draft is lost unawares.
    """
    codebook = checked(source)
    if codebook.name in builtin_names():
        shipped = builtin(codebook.name)
        if codebook.version == shipped.version and codebook.sha256 != shipped.sha256:
            raise Conflict(f"{shipped.name} v{shipped.version} ships with tracejury. Give yours a new version or name.")
    with transaction.atomic():
        _take_turns(project)
        earlier = project.codebooks.filter(name=codebook.name, version=codebook.version).first()
        if earlier and earlier.sha256 == codebook.sha256:
            return earlier
        if earlier and earlier.locked_at:
            raise Conflict(f"{earlier} is locked, and can never change. Give your changes a new version.")
        if earlier and replacing not in (None, earlier.sha256):
            raise OtherDraft(earlier)
        draft = _row(project, codebook)
        draft.pk = earlier.pk if earlier else None
        draft.save()
    return draft


def save_file(project: Project, file: IO[bytes]) -> StoredCodebook:
    try:
        return save_draft(project, decode(file.read(MAX_BYTES + 1)))
    except (CodebookError, Refused) as error:
        raise Refused(f"{file.name}: {error}") from error


def save_question(project: Project, name: str, question: str, choices: list[str], guidance: str = "") -> StoredCodebook:
    """A codebook whose one answer is the class. Each choice may have a definition after a colon."""
    parts = [choice.partition(": ") for choice in choices if choice.strip()]
    defined = {choice.strip(): definition.strip() for choice, _, definition in parts}
    if len({choice.casefold() for choice in defined}) < max(len(parts), 2):
        raise Refused("Give at least two choices, each different from the others.")
    source = one_question(name, question, defined, guidance)
    if versions(project, checked(source).name):
        raise Conflict(f"There is already a codebook named {name}.")
    return save_draft(project, source)


def save_yes_or_no(project: Project, question: str, name: str = "") -> StoredCodebook:
    """The codebook that asks just this. Under a name that is taken, it is the next version."""
    name = name or Truncator(question.replace("@", " at ")).chars(NAME_FROM_QUESTION)
    source = yes_or_no(name, question)
    new = checked(source)
    own = list(project.codebooks.filter(name=new.name))
    for each in own:
        if each.source == yes_or_no(name, question, each.version):
            return each
    if own:
        source = next_version(new, [each.version for each in own])
    return save_draft(project, source)


def text_to_edit(stored: StoredCodebook) -> str:
    """A draft's own text. Anything else is the start of its next version."""
    if stored.is_draft:
        return stored.source
    return next_version(
        stored.parsed, stored.project.codebooks.filter(name=stored.name).values_list("version", flat=True)
    )


def delete_draft(stored: StoredCodebook) -> None:
    with transaction.atomic():
        _take_turns(stored.project)
        if not StoredCodebook.objects.filter(pk=stored.pk, locked_at=None).delete()[0]:
            raise Conflict(f"{stored} is not a draft, so it cannot be deleted.")


def checked(source: str) -> Codebook:
    try:
        return parse(source)
    except CodebookError as error:
        raise Refused(str(error)) from error


def _row(project: Project, codebook: Codebook) -> StoredCodebook:
    return StoredCodebook(
        project=project, name=codebook.name, version=codebook.version, source=codebook.source, sha256=codebook.sha256
    )


def _version_order(stored: StoredCodebook) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d+", stored.version)], stored.version


def _take_turns(project: Project) -> None:
    """So that a save cannot slip in between a lock's lint and its write."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
