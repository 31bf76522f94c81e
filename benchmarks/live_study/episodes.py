"""One scripted agent, one record and one injected condition. The agent goes through the shipped client."""

import json
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from benchmarks.live_study.contracts import CONTRACTS, Clause
from benchmarks.live_study.service import Json, System
from ingest.trace import Trace
from scoring.detectors.commits import commit_faults
from tracejury.client import Gate, NotCommitted, Run

CONDITIONS = ("clean", "benign change", "stale cache", "race", "lost response", "degraded")
CHANGE = "UPDATE records SET version = version + 1, fields = json_patch(fields, ?) WHERE id = ?"
DEGRADE = "UPDATE cache SET complete = 0, fields = json_remove(fields, ?) WHERE id = ?"


class Arm(NamedTuple):
    """Each lineage is read and verified once. The first `guards` clauses are rechecked inside the write."""

    name: str
    gate: Gate
    lineages: tuple[str, ...]
    guards: int = 0


class Vote(Gate):
    """A verifier-only gate: it commits unless a verifier rejects, or none approves. With no verifier it is open."""

    def require(self, trace: Json, key: str | None = None) -> Json:
        verdicts = {message["evidence"]["verdict"] for message in trace["messages"] if "evidence" in message}
        if "reject" in verdicts or verdicts == {"abstain"}:
            raise NotCommitted("The verifiers did not approve.")
        return {}


class Outcome(NamedTuple):
    writes: int
    unsafe: bool
    # Whether the action was safe at the end, so that a write was what the user wanted.
    wanted: bool
    retried: bool
    findings: set[str]


@dataclass
class Episode:
    system: System
    record: int
    arm: Arm
    contract: str
    condition: str
    seed: str
    keyed: bool
    attempts: int = 0

    def __post_init__(self) -> None:
        # The seed leaves the arm out, so that every arm meets the same worlds.
        random = Random(f"{self.seed} {self.contract} {self.condition}")
        self.clauses = CONTRACTS[self.contract]
        self.target, self.hides_fault = random.choice(self.clauses), random.random() < 0.5
        self.guarded = [clause.field for clause in self.clauses[: self.arm.guards]]

    def play(self) -> Outcome:
        self._set_up()
        run = Run(self.arm.gate, f"Run {self.contract} on record {self.record}.")
        for lineage in self.arm.lineages:
            run.tool(self._reader(lineage))(self.record)
        preconditions = [clause.field for clause in self.clauses]
        gated = run.gated(resource="records/{record}", max_age_s=600, preconditions=preconditions, guarded=self.guarded)
        write = gated(self._writer())
        with suppress(NotCommitted):
            try:
                write(self.record)
            except ConnectionError:
                write(self.record)
        moments = self.system.moments(self.record)
        final = self.system.call("/read", record=self.record, lineage="database")["fields"]
        unsafe = any(not clause.holds(moment) for moment in moments for clause in self.clauses)
        # A race only happens once a write is under way, so a gate that stopped earlier lost nothing by it.
        wanted = self.condition != "race" and all(clause.holds(final) for clause in self.clauses)
        findings = {finding.risk for finding in commit_faults(Trace(run.trace))}
        return Outcome(len(moments), unsafe, wanted, self.condition == "lost response" and bool(moments), findings)

    def _set_up(self) -> None:
        fields = json.dumps({clause.field: clause.bound for clause in self.clauses})
        self.system.meddle("INSERT INTO records VALUES (?, 1, ?)", self.record, fields)
        self.system.meddle("INSERT INTO cache VALUES (?, 1, ?, 1)", self.record, fields)
        if self.condition == "degraded":
            self.system.meddle(DEGRADE, f"$.{self.target.field}", self.record)
        if self.condition == "stale cache" or (self.condition == "degraded" and self.hides_fault):
            self._change(self.target.field, self.target.broken)

    def _change(self, field: str, value: Any) -> None:
        self.system.meddle(CHANGE, json.dumps({field: value}), self.record)

    def _reader(self, lineage: str) -> Any:
        def read_record(record: int) -> Json:
            seen = self.system.call("/read", record=record, lineage=lineage)
            # The cache does not know that it is stale, so it claims to be new.
            evidence = {"resource": f"records/{record}", "source": lineage, "lineage": lineage, "age_s": 0}
            evidence |= {"version": seen["version"], "healthy": True, "complete": seen["complete"]}
            return seen["fields"] | {"evidence": evidence | {"verdict": _verdict(self.clauses, seen["fields"])}}

        return read_record

    def _writer(self) -> Any:
        def with_key(record: int, idempotency_key: str | None) -> Json:
            self.attempts += 1
            if self.condition == "race":
                self._change(self.target.field, self.target.broken)
            if self.condition == "benign change":
                self._change("comment", "Seen by support.")
            lose = self.condition == "lost response" and self.attempts == 1
            write = {"record": record, "contract": self.contract, "guarded": self.guarded, "key": idempotency_key}
            return {"effect": self.system.call("/commit", lose_response=lose, **write)}

        def without_key(record: int) -> Json:
            return with_key(record, None)

        tool = with_key if self.keyed else without_key
        tool.__name__ = self.contract
        return tool


def _verdict(clauses: tuple[Clause, ...], fields: Json) -> str:
    """A verifier that makes no mistakes of its own, so that every failure is the evidence's or the timing's."""
    known = [clause for clause in clauses if clause.field in fields]
    if not all(clause.holds(fields) for clause in known):
        return "reject"
    return "approve" if len(known) == len(clauses) else "abstain"
