"""Today's code recomputes the digests that a release stored. If one moved, old rows would stop matching new ones."""

import json

from django.contrib.auth.models import User

from reviewer.gate.actions import propose
from reviewer.projects.actions import set_role
from scoring.codebooks import parse
from scoring.custom.suppressions import Suppression
from scoring.gate.policies.policy import Policy
from scoring.results import hash_chain
from tests.support import gate
from tests.support.released import LOG_HEADS, backed_up_file, backed_up_rows

IDENTITY = ("digest", "occurrence", "family")


def test_the_same_files_give_the_same_digests_families_and_run_keys(project, upload):
    files = {row["id"]: row["file"] for row in backed_up_rows("ingest.Upload") if row["file"] and row["stored"]}
    for name in files.values():
        upload(project, backed_up_file(f"files/{name}"))
    stored = [row for row in backed_up_rows("ingest.StoredTrace") if row["upload_id"] in files]

    # A reader may learn more from another format's file, which makes another trace of the same run.
    native = {tuple(row[key] for key in IDENTITY) for row in stored if row["format"] == "native"}
    assert len(native) == 164
    assert set(project.traces.filter(format="native").values_list(*IDENTITY)) == native

    [run] = {row["run"] for row in stored if row["run"]}
    assert project.traces.filter(run=run).count() == 2  # a coding log, and the revision that continued it


def test_codebook_hashes():
    stored = backed_up_rows("scoring.StoredCodebook")
    assert len(stored) == 5
    assert [parse(row["source"]).sha256 for row in stored] == [row["sha256"] for row in stored]


def test_log_heads():
    heads = {}
    for entry in sorted(backed_up_rows("reviewer.LogEntry"), key=lambda entry: entry["number"]):
        previous = heads.get(entry["study_id"], hash_chain.START)
        heads[entry["study_id"]] = hash_chain.link(previous, entry["number"], entry["at"], entry["kind"], entry["data"])
    assert heads == LOG_HEADS


def test_policy_versions():
    [stored] = backed_up_rows("reviewer.StoredPolicy")
    assert Policy.sealed(stored["document"]).version == stored["version"] == "79bb256bb039"


def test_suppression_ids():
    [setup] = [row for row in backed_up_rows("scoring.DetectorSetup") if row["source"] != "{}"]
    [stored] = json.loads(setup["source"])["suppressions"]
    assert Suppression(**stored).id == "ca9b9d78c33a"


def test_gate_keys(project):
    """A retry that spans an upgrade must find its first decision. 287b0fe gave these values for these calls."""
    User.objects.create(pk=9000, username="agent")
    agent = set_role(project, "agent", "analyst")

    by_header = propose(agent, gate.sound(), "retry-é")
    assert by_header.key == "5bec1c696136570fa18ad3a0f1f7240403f97cc63953051c6e93c7bd2af85955"
    assert by_header.proposal_sha256 == "63a8b5890898d99591acdc4aa41f60d5931fa4f981bdbeb1c4c59c361287eb78"

    by_annotation = propose(agent, gate.run(gate.reading(), gate.refund(idempotency_key="refund-1042")))
    assert by_annotation.key == "6f3a6e29ae3a9c596f72c81eb2868b970e81faf9ce2d3a7e21cc3205250139f9"
