from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project
from reviewer.codebooks import actions, trials
from reviewer.codebooks.access import access_codebook
from reviewer.codebooks.forms import AnswersForm, ComparisonForm, QuestionForm
from reviewer.codebooks.serializers import CodebookLockSerializer, EditorSerializer
from reviewer.models import Member
from reviewer.traces.filters import filtered
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.codebooks import Codebook, builtin, builtin_names
from scoring.codebooks.checking import check, problems
from scoring.codebooks.differences import changed_lines, differences
from scoring.codebooks.facts import FACTS
from scoring.codebooks.writing import STARTER
from scoring.models import StoredCodebook


def codebooks(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    file = request.FILES.get("file")
    if file:
        try:
            return redirect("codebook", actions.save_file(lead.project, file).pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
    return render(request, "codebooks/codebooks.html", {"member": lead, "codebooks": actions.versions(lead.project)})


def codebook(request: PageRequest, codebook_id: int) -> HttpResponse:
    return _show(request, *access_codebook(request.user, codebook_id))


def shipped(request: PageRequest, project_id: int, name: str) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    if name not in builtin_names():
        raise Http404
    return _show(request, lead, actions.find(lead.project, f"{name}@{builtin(name).version}"))


def _show(request: PageRequest, lead: Member, stored: StoredCodebook) -> HttpResponse:
    if "download" in request.GET:
        disposition = content_disposition_header(True, f"{slugify(str(stored), allow_unicode=True)}.toml")
        return HttpResponse(
            stored.source, "application/toml; charset=utf-8", headers={"Content-Disposition": disposition}
        )
    found = problems(stored.parsed)
    [versions] = actions.versions(lead.project, stored.name)
    context = {
        "member": lead,
        "stored": stored,
        "problems": found,
        "leaky": any(problem.level == "leak" for problem in found),
        "versions": versions,
        **_preview(stored.parsed),
    }
    earlier = versions[[each.version for each in versions].index(stored.version) + 1 :]
    against = request.GET.get("against")
    old = next(iter(earlier), None)
    if against:
        old = actions.find(lead.project, against)
    if old:
        pair = old.parsed, stored.parsed
        context |= {"old": old, "differences": list(differences(*pair)), "lines": changed_lines(*pair)}
    return render(request, "codebooks/codebook.html", context)


def edit(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    if request.method == "POST":
        return _save(request, lead, **valid(EditorSerializer, request.POST))
    reference = request.GET.get("from")
    if not reference:
        return _editor(request, lead, STARTER)
    opened = actions.find(lead.project, reference)
    return _editor(request, lead, actions.text_to_edit(opened), opened.sha256)


def _save(request: PageRequest, lead: Member, source: str, replacing: str) -> HttpResponse:
    try:
        draft = actions.save_draft(lead.project, source, replacing)
    except actions.OtherDraft as other:
        return _editor(request, lead, source, other.sha256, str(other))
    except Refused as refusal:
        return _editor(request, lead, source, replacing, str(refusal))
    return redirect("codebook", draft.pk)


def _editor(request: PageRequest, lead: Member, source: str, replacing: str = "", refusal: str = "") -> HttpResponse:
    context = {"member": lead, "source": source, "refusal": refusal, "replacing": replacing, "facts": FACTS}
    return render(request, "codebooks/edit.html", context | _checked(source))


def question(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = QuestionForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect("codebook", actions.save_question(lead.project, **form.cleaned_data).pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "codebooks/question.html", {"member": lead, "form": form})


@require_POST
def check_draft(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    return render(request, "codebooks/_checked.html", {"member": lead, **_checked(_source(request))})


@require_POST
def preview_class(request: PageRequest, project_id: int) -> HttpResponse:
    """The class that the answers in a preview would give."""
    access_project(request.user, project_id, LEAD)
    parsed = actions.checked(_source(request))
    form = AnswersForm(request.POST, parsed)
    return render(
        request, "codebooks/_class.html", {"name": form.is_valid() and parsed.classify_answers(form.answers())}
    )


@require_POST
def try_draft(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    trial = trials.try_codebook(filtered(lead, request.POST), actions.checked(_source(request)))
    return render(request, "codebooks/_trial.html", {"trial": trial})


def changes(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = ComparisonForm(request.GET)
    if not form.is_valid():
        raise Refused("Name the two versions to compare.")
    asked = form.cleaned_data
    old, new = (actions.find(lead.project, asked[side]).parsed for side in ("old", "new"))
    batch = trials.class_changes(lead, old, new, asked["after"] or 0)
    return render(
        request, "codebooks/_changes.html", {"batch": batch, "found": (asked["found"] or 0) + len(batch.changes)}
    )


@require_POST
def lock(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    asked = valid(CodebookLockSerializer, request.POST)
    stored = actions.lock(lead.project, asked["codebook"], asked["override"])
    return redirect("codebook", stored.pk)


@require_POST
def delete(request: PageRequest, codebook_id: int) -> HttpResponse:
    lead, stored = access_codebook(request.user, codebook_id)
    actions.delete_draft(stored)
    return redirect("codebooks", lead.project_id)


def _source(request: PageRequest) -> str:
    return valid(EditorSerializer, request.POST)["source"]


def _checked(source: str) -> dict[str, object]:
    parsed, found = check(source)
    return {"problems": found, **(_preview(parsed) if parsed else {})}


def _preview(parsed: Codebook) -> dict[str, object]:
    return {"codebook": parsed, "form": AnswersForm(None, parsed)}
