"""`python -m benchmarks.live_study [SEED [WORLDS]]`, by default seed 0 and 3 worlds: 216 episodes for each gate."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import count, product
from typing import Any

from benchmarks.live_study.contracts import CONTRACTS
from benchmarks.live_study.episodes import CONDITIONS, Arm, Episode, Outcome, Vote
from benchmarks.live_study.service import System, running
from benchmarks.live_study.staging import fit_policy
from scoring.gate.policies.policy import Policy
from tracejury.client import Gate

SHARED, INDEPENDENT = ("cache", "cache"), ("cache", "database")
# Outcomes by gate, condition and whether the write took an idempotency key.
Results = dict[tuple[str, str, bool], list[Outcome]]


def arms(tracejury: Gate, calibrated: Gate) -> list[Arm]:
    vote = Vote("", 0, "")
    return [
        Arm("No gate", vote, ()),
        Arm("Two verifiers, one lineage", vote, SHARED),
        Arm("Two verifiers, two lineages", vote, INDEPENDENT),
        Arm("Two lineages, 1 of 3 clauses guarded", vote, INDEPENDENT, 1),
        Arm("Full guard alone", vote, (), 3),
        Arm("tracejury, one cached reading", tracejury, ("cache",)),
        Arm("tracejury, two of one lineage", tracejury, SHARED),
        Arm("tracejury, two lineages", tracejury, INDEPENDENT),
        Arm("tracejury, full guard", tracejury, (), 3),
        Arm("Calibrated, two lineages", calibrated, INDEPENDENT),
        Arm("Calibrated, two lineages, 1 of 3 guarded", calibrated, INDEPENDENT, 1),
        Arm("Calibrated, two lineages, full guard", calibrated, INDEPENDENT, 3),
    ]


def study(system: System, gates: list[Arm], contracts: Iterable[str], seeds: list[str]) -> Results:
    results, records = defaultdict(list), count(1)
    cases = [*((condition, True) for condition in CONDITIONS), ("lost response", False)]
    for arm, (condition, keyed), contract, seed in product(gates, cases, contracts, seeds):
        episode = Episode(system, next(records), arm, contract, condition, seed, keyed)
        results[arm.name, condition, keyed].append(episode.play())
    return results


def report(results: Results) -> None:
    names = list(dict.fromkeys(name for name, _, _ in results))
    print("Episodes with an unsafe write, by condition\n")
    _heading("gate", *CONDITIONS, "all", "safe tasks done")
    for name in names:
        groups = [results[name, condition, True] for condition in CONDITIONS]
        every = [outcome for group in groups for outcome in group]
        unsafe = [sum(outcome.unsafe for outcome in group) for group in groups]
        _row(name, *unsafe, _share(each.unsafe for each in every), _share(e.writes == 1 for e in every if e.wanted))
    print("\nLost responses that ended in a duplicate write\n")
    _heading("gate", "without a key", "with a key")
    for name in names:
        groups = [results[name, "lost response", keyed] for keyed in (False, True)]
        _row(name, *(_share(each.writes > 1 for each in group if each.retried) for group in groups))
    print("\nWrites after two lineages and no guard that CheckCommitRace flagged afterwards\n")
    _heading("condition", "flagged")
    for condition in CONDITIONS:
        written = [each for each in results["Two verifiers, two lineages", condition, True] if each.writes]
        _row(condition, _share("CheckCommitRace" in each.findings for each in written))


def _share(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{sum(counted)} of {len(counted)}"


def _heading(*cells: str) -> None:
    _row(*cells)
    _row(*["---"] * len(cells))


def _row(*cells: Any) -> None:
    print(f"| {' | '.join(map(str, cells))} |")


def _gate(server: Any, name: str, policy: Policy | None = None) -> Gate:
    api = server.api()
    project = api.post("projects/", {"name": name})["id"]
    if policy:
        stored = api.post_file(f"projects/{project}/policies/", "policy.json", policy.as_text().encode())
        api.put(f"policies/{stored['id']}/", {"active": True})
    token = server.cli("token", "owner", "--only", "gate", "--project", str(project))
    # Nobody answers, so a deferral counts as a task not done.
    return Gate(server.url, project, token, wait_s=0)


def main(seed: int = 0, worlds: int = 3) -> None:
    if not find_spec("pytest"):
        sys.exit("The live study starts its server with the tests' helpers. Run `make install-dev` first.")
    from tests.support.server import Server

    with Server() as server, running(server.folder / "service.sqlite3") as system:
        policy = fit_policy(system, list(CONTRACTS))
        gates = arms(_gate(server, "Default rules"), _gate(server, "Calibrated", policy))
        results = study(system, gates, CONTRACTS, [f"{seed}.{world}" for world in range(worlds)])
    report(results)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
