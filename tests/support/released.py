"""What release 287b0fe wrote from its demo: a data folder and a backup, each with jobs still waiting, and a bundle.

They stand for what users hold, so they are never made again.
"""

import json
from pathlib import Path
from zipfile import ZipFile

RELEASE = Path(__file__).resolve().parents[1] / "released" / "287b0fe"
# The last hash in the log of each study. The bundle is that of the first.
LOG_HEADS = {
    1: "d868323d17a1fe99fe4de8933a2e7d5e70cc12e53233bea04da483fe950f6c81",
    2: "74e98c2721dfed2bc0f1059690760701b1faba7cc338c6fb9a9ef40a99ede028",
    3: "b9dcd7b12ca43850c47ee909d8ce5599a45d4404c894c188cb95dcbe692babb0",
}


def backed_up_file(name):
    with ZipFile(RELEASE / "backup.zip") as backup:
        return backup.read(name)


def backed_up_rows(table):
    columns = json.loads(backed_up_file("manifest.json"))["tables"][table]
    lines = backed_up_file(f"tables/{table}.jsonl").splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]
