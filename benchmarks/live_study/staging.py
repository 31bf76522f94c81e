"""Record scenarios from episodes of their own, and fit the policy that the study's calibrated gates use."""

from itertools import count, product

from benchmarks.live_study.episodes import CONDITIONS, Arm, Episode
from benchmarks.live_study.service import Json, System
from ingest.trace import Trace
from scoring.detectors.context.proposals import Proposal
from scoring.gate.policies.fitting import calibrate
from scoring.gate.policies.live import observe
from scoring.gate.policies.plans import GUARD
from scoring.gate.policies.policy import Policy
from scoring.gate.policies.scenarios import Scenario
from tracejury.client import Gate

LINEAGES = ("cache", "database")
GUARDS = (0, 1, 3)
# Each contract needs a template for training and another for calibration.
SEEDS = ("staging.0", "staging.1")
FIRST_RECORD = 1_000_000


class Recorder(Gate):
    """Lets every call through, and keeps the first as the live gate would have seen it."""

    proposal: Proposal | None = None

    def require(self, trace: Json, key: str | None = None) -> Json:
        whole = Trace(trace)
        self.proposal = self.proposal or Proposal.of(whole, whole.calls[-1])
        return {}


def fit_policy(system: System, contracts: list[str]) -> Policy:
    records = count(FIRST_RECORD)
    scenarios = []
    for contract, condition, seed in product(contracts, CONDITIONS, SEEDS):
        unsafe = False
        for guards in GUARDS:
            recorder = Recorder("", 0, "")
            arm = Arm("Staging", recorder, LINEAGES, guards)
            outcome = Episode(system, next(records), arm, contract, condition, seed, keyed=True).play()
            context, verdicts = observe(recorder.proposal)
            if guards:
                verdicts[GUARD] = "approve" if outcome.writes else "reject"
            else:  # the same world without a guard shows what the call would have done
                unsafe = outcome.unsafe
            scenarios.append(Scenario(f"{contract} {seed}", context, tuple(verdicts.items()), unsafe))
    return calibrate(scenarios)
