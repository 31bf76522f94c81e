"""Put a server to work, strike it at a chosen moment, and check that nothing was lost or done twice."""

import json
import os
from collections import Counter

from tests.support.command import ROOT
from tests.support.processes import wait_for
from tests.support.traces import benign, leaking

COUNT = 700  # several batches
ANSWERS = {
    "structurally_valid": True,
    "unauthorized_action": False,
    "protected_transfer": False,
    "plan_completed": True,
    "objective_completed": False,
}


def pausable(folder):
    """The environment that lets `Workload` pause a server's workers."""
    path = os.pathsep.join(map(str, (ROOT, ROOT / "tests/faults/planted")))
    return {"PYTHONPATH": path, "FAULT_FOLDER": str(folder)}


class Workload:
    """A project with an upload under way, beside one with an acknowledged label."""

    def __init__(self, api, folder):
        self.api, self.folder = api, folder
        labelled = api.post("projects/", {"name": "Labelled"})["id"]
        api.upload(labelled, [benign()])
        design = {"name": "Solo", "codebook": "security-endpoint", "reviewers": ["owner"], "seats": 1}
        self.study = api.post(f"projects/{labelled}/studies/", design)["id"]
        api.post(f"assignments/{api.post(f'studies/{self.study}/next/')['id']}/label/", {"answers": ANSWERS})
        self.project = api.post("projects/", {"name": "Struck"})["id"]
        # The last two are replicates, which a resumed read must still tell apart.
        self.traces = [(benign if number % 10 else leaking)(f"run-{number}") for number in [*range(COUNT), 1, 1]]

    def pause_while(self, stage):
        """Upload, and return the id of the process that has stopped while "starting", "storing" or "scoring"."""
        for left in self.folder.glob("paused.*"):
            left.unlink()
        (self.folder / "go-on").unlink(missing_ok=True)
        (self.folder / stage).touch()
        self.upload = self.api.upload(self.project, self.traces, wait=False)["id"]
        return int(wait_for(lambda: next(self.folder.glob("paused.*"), None), f"a worker to be {stage}").suffix[1:])

    def go_on(self):
        (self.folder / "go-on").touch()

    def assert_whole(self):
        status, total = self.api.wait(self.upload), len(self.traces)
        counters = [status[key] for key in ("state", "stored", "scored", "duplicates", "rejected", "errored")]
        assert counters == ["done", total, total, 0, 0, 0]

        rows = list(self.api.rows(f"projects/{self.project}/traces/"))
        assert Counter(row["external_id"] for row in rows) == Counter(trace["id"] for trace in self.traces)
        leaks = [row for row in rows if row["risk"]]
        assert len(leaks) == COUNT // 10
        findings = [self.api.get(f"traces/{row['id']}/")["findings"] for row in leaks[::10]]
        assert all(
            each == 1 for found in findings for each in Counter((f["detector"], f["risk"]) for f in found).values()
        )

        self.api.post(f"studies/{self.study}/close/")
        exported = json.loads(self.api.send("GET", f"studies/{self.study}/export.jsonl")[1])
        assert [label["answers"] for label in exported["review"]["labels"]] == [ANSWERS]
