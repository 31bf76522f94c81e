"""A study's design holds names from its traces: strata and masked words. Drop those that no item has any more."""

from collections.abc import Iterator

from ingest import ledger
from ingest.models import Job
from ingest.store import load_many
from reviewer.models import Study
from reviewer.models.results import DeletedItem
from reviewer.studies import log
from reviewer.studies.records import study_record
from scoring.codebooks import blind
from scoring.codebooks.masking import hidden_words
from scoring.results import hash_chain

GONE = "(deleted)"


def prune_designs(job: Job) -> None:
    for study in _with_new_deletions(job.project_id):
        last_entry, _ = log.head(study)
        words = _words_in_use(study)
        strata = {"", *study.items.values_list("stratum", flat=True).distinct()}
        with ledger.holding(job):
            study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
            was = {key: value for key, value in study_record(study).items() if key in ("design_sha256", "masks_sha256")}
            _prune(study, words, strata)
            study.save(update_fields=["design", "masks"])
            log.append(study, "pruned", upto=last_entry, was=was, design=hash_chain.fingerprint(study_record(study)))


def _prune(study: Study, words: set[str], strata: set[str]) -> None:
    def kept(names: list[str]) -> list[str]:
        return [name for name in names if name in words]

    study.masks = {path: kept(names) for path, names in study.masks.items()}
    for leak in study.design["leaks"]:
        leak["words"] = kept(leak["words"])
        if "spared" in leak:
            leak["spared"] = kept(leak["spared"])
    for stratum in study.design["strata"]:
        if stratum["name"] not in strata:
            stratum["name"] = GONE


def _words_in_use(study: Study) -> set[str]:
    traces = load_many(study.items.values_list("trace", flat=True) if study.design["leaks"] else ())
    found = (hidden_words(trace.record, blind(trace, study.codebook.parsed.shows)) for _, trace in traces)
    return {word for by_path in found for words in by_path.values() for word in words}


def _with_new_deletions(project_id: int) -> Iterator[Study]:
    for study in Study.objects.filter(project_id=project_id, pk__in=DeletedItem.objects.values("study")):
        pruned = study.log.filter(kind="pruned").order_by("number").last()
        if study.log.filter(kind="deleted", number__gt=pruned.data["upto"] if pruned else 0).exists():
            yield study
