import io
import json
from hashlib import sha256
from zipfile import ZipFile

import pandas as pd
import pytest

from reviewer.results.actions.adjudication import adjudicate
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies import log
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.labelling import submit_label
from scoring.results import hash_chain
from scoring.results.verify import BadBundle, verify
from tests.support.command import environment, run_cli
from tests.support.traces import trace

EMAIL = "mia.wong@corp-mail.io"


@pytest.fixture
def study(run_study, lead, item_of, answers):
    metadata = {"owner": EMAIL, "odd": ["\0\ud83d", float("nan"), 10**40]}
    traces = [trace(id=f"t{at}", user=f"Task {at}.", metadata=metadata, labels={"old": "BAD"}) for at in range(4)]
    design = {"method": "stratified", "stratify_by": "metadata.owner", "size": 4}
    study = run_study(traces=traces, design=design, ana="BBG?", bo="BGGG", close=False, note=f"Seen by {EMAIL}")
    submit_label(item_of(study, "t0").assignments.get(reviewer__username="bo"), answers["G"], note="Revised.")
    close_study(study)
    add_outside_label(item_of(study, "t0"), "judge", answers["B"], "model")
    adjudicate(lead, item_of(study, "t1"), answers["B"], f"Ask {EMAIL}")
    return study


@pytest.fixture
def files(study, fetch):
    return unzip(fetch(f"studies/{study.pk}/bundle.zip"))


def unzip(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def verdict(files, folder, *, rehash=True, head=""):
    """What `verify` says last. With `rehash` the manifest is rewritten, as a careful forger would."""
    if rehash:
        sums = (f"{sha256(data).hexdigest()}  {name}\n" for name, data in files.items() if name != "SHA256SUMS")
        files = files | {"SHA256SUMS": "".join(sums)}
    with ZipFile(folder / "bundle.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    try:
        return list(verify(folder / "bundle.zip", head))[-1]
    except BadBundle as error:
        return f"FAILED: {error}"


def test_the_command_verifies_a_bundle_with_no_database(study, fetch, tmp_path):
    (tmp_path / "b.zip").write_bytes(fetch(f"studies/{study.pk}/bundle.zip"))
    env = environment(tmp_path / "home")
    done = run_cli(env, "verify", tmp_path / "b.zip", "--head", log.head(study)[1])
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Verified."), done.stderr
    assert not (tmp_path / "home").exists()
    (tmp_path / "b.zip").write_bytes((tmp_path / "b.zip").read_bytes()[:-40])
    done = run_cli(env, "verify", tmp_path / "b.zip")
    assert (done.returncode, done.stderr[:28]) == (1, "Error: The bundle is damaged")


def test_a_redacted_split_bundle_holds_no_address_and_verifies_unpacked(study, fetch, tmp_path):
    content = fetch(f"studies/{study.pk}/bundle.zip", redact="true", test_percent=50)
    files = unzip(content)
    tables = [pd.read_parquet(io.BytesIO(files[f"data/{split}.parquet"])) for split in ("train", "test")]
    assert sum(map(len, tables)) == 4
    assert not [name for name, data in files.items() if EMAIL.encode() in data]
    ZipFile(io.BytesIO(content)).extractall(tmp_path)
    assert "NOT checked" in " ".join(verify(tmp_path))


def test_each_kind_of_tampering_is_named(files, tmp_path):
    def edit(name, old, new):
        assert old in files[name]
        return {name: files[name].replace(old, new, 1)}

    def lines(name, change):
        return {name: b"".join(change(files[name].splitlines(keepends=True)))}

    table = io.BytesIO()
    pd.read_parquet(io.BytesIO(files["data/train.parquet"])).assign(label="GOOD").to_parquet(table)
    forgeries = [
        (edit("labels.jsonl", b'"class":"BAD"', b'"class":"GOOD"'), "of labels.jsonl was changed or added"),
        (edit("labels.jsonl", b'"ana"', b'"cy"'), "of labels.jsonl was changed or added"),
        (edit("labels.jsonl", b"Revised.", b"Unsure."), "The note of item"),
        (lines("labels.jsonl", lambda rows: rows[1:]), "was removed from labels.jsonl"),
        (lines("labels.jsonl", lambda rows: rows + rows[:1]), "was changed or added"),
        (lines("labels.jsonl", reversed), "stands after its own revision"),
        (edit("adjudications.jsonl", b"Ask", b"Tell"), "The reason of item"),
        ({"adjudications.jsonl": b""}, "was removed from adjudications.jsonl"),
        (lines("log.jsonl", lambda rows: rows[:4] + rows[5:]), "The chain breaks at line 5"),
        (lines("log.jsonl", lambda rows: rows[:-1]), "of adjudications.jsonl was changed or added"),
        (edit("codebook.toml", b"How grave?", b"How bad?"), "The codebook is not the one that was locked"),
        (edit("study.json", b'"seats": 2', b'"seats": 1'), "The design is not"),
        (edit("study.json", b'"seed": 1', b'"seed": 2'), "The design of the study was changed"),
        (edit("study.json", b'"removed": false', b'"removed": true'), "The reviewers or their exposure"),
        (edit("items.jsonl", b'"practice":false', b'"practice":true'), "The items are not those frozen"),
        (edit("figures.json", b'"value": 0.25', b'"value": 0.95'), "overall/statistics/raw_agreement/value"),
        (edit("report.html", b"data-figure>0.25", b"data-figure>0.95"), "report.html prints figures"),
        (edit("corpus.jsonl", b"Task 1.", b"Task 9."), "Line 2 of corpus.jsonl is not the trace"),
        (edit("corpus.jsonl", b'"consensus":null', b'"consensus":"BAD"'), "Line 1 of corpus.jsonl has a review"),
        (lines("corpus.jsonl", lambda rows: rows[:-1]), "one trace for each item"),
        ({"data/train.parquet": table.getvalue()}, "data/train.parquet differs"),
        ({"items.jsonl": b"[1"}, "damaged"),
    ]
    assert verdict(files, tmp_path).startswith("The log ends in")
    for changed, cause in forgeries:
        assert cause in verdict(files | changed, tmp_path)
    assert "README.md was changed" in verdict(files | {"README.md": b""}, tmp_path, rehash=False)
    assert "extra.txt was added" in verdict(files | {"extra.txt": b""}, tmp_path, rehash=False)
    del files["log.jsonl"]
    assert "log.jsonl is missing" in verdict(files, tmp_path, rehash=False)


def test_a_chain_that_was_rewritten_whole_ends_in_another_hash(study, files, tmp_path):
    entries, previous = [json.loads(line) for line in files["log.jsonl"].splitlines()], hash_chain.START
    for entry in entries:
        entry["at"] = "2020-01-01T00:00:00+00:00"
        entry["hash"] = previous = hash_chain.link(previous, entry["number"], entry["at"], entry["kind"], entry["data"])
    forged = files | {"log.jsonl": "".join(json.dumps(entry) + "\n" for entry in entries).encode()}
    assert verdict(forged, tmp_path, head=log.head(study)[1]).startswith("FAILED: The log ends in")


def test_a_label_changed_in_the_database_does_not_verify(study, fetch, tmp_path):
    study.items.first().outside_labels.update(class_name="GOOD")
    assert "it is not in the log" in verdict(unzip(fetch(f"studies/{study.pk}/bundle.zip")), tmp_path)


def test_an_open_study_has_no_bundle(run_study, api, lead):
    assert api(lead).get(f"/api/v1/studies/{run_study(ana='B', close=False).pk}/bundle.zip").status_code == 409
