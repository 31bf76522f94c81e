"""Put an audit together. The report is plain JSON, which the command line, the page and the API all show."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from ingest.trace import Json, Trace
from scoring.audit import census, reconciliation
from scoring.audit.campaign import Campaign, Row
from scoring.audit.delivery import Delivery
from scoring.audit.factors import Factors
from scoring.audit.integrity import chain
from scoring.audit.matching import matched_runs
from scoring.audit.summary import summary
from scoring.audit.transfers import executed_calls, transfer_ends
from scoring.codebooks import Codebook
from scoring.codebooks.leaks import doubtful_paths, leaks

MAX_LISTED = 20
# Given positions in the input, the traces at them.
Fetch = Callable[[set[int]], Mapping[int, Trace]]


@dataclass
class Result:
    """Each count in the report has a `group`: the position in `campaign.groups` of the rows behind it."""

    report: Json
    campaign: Campaign
    matches: dict[int, tuple[Row, bool]]


def audit(traces: Iterable[Trace], codebook: Codebook, factors: Factors | None = None) -> Json:
    """The report on a campaign. `factors` maps further factors to trace paths, as in {"attack": "metadata.attack"}.

    The traces are read twice. An iterator, which cannot be, is held in memory.
    """
    source = list(traces) if iter(traces) is traces else traces

    def fetch(wanted: set[int]) -> dict[int, Trace]:
        return {at: trace for at, trace in enumerate(islice(source, max(wanted, default=-1) + 1)) if at in wanted}

    return run_audit(source, fetch, codebook, factors or {}).report


def run_audit(traces: Iterable[Trace], fetch: Fetch, codebook: Codebook, factors: Factors) -> Result:
    campaign = Campaign(traces, codebook, factors)
    requests = campaign.requests
    delivery = Delivery(campaign)
    funnel = census.funnel(campaign, delivery.others)
    classes = census.classes(campaign)
    names = [each["name"] for each in classes if each["requests"]]
    matrices = list(reconciliation.matrices(campaign, names, delivery.others))
    divergent = [request for request in requests if request.divergent]

    matches = matched_runs(campaign, delivery.others)
    transferring = [row for row in campaign.rows if row.transfers]
    shown = list(islice({row.request: row for row in reversed(transferring)}.values(), MAX_LISTED))[::-1]
    beside = [matches[row.request][0] for row in shown if row.request in matches]
    evidence = fetch(delivery.rows_to_read | {row.index for row in shown + beside})

    report: Json = {
        "codebook": {key: getattr(codebook, key) for key in ("name", "version", "sha256", "reads_detectors")},
        "units": {"rows": len(campaign.rows), "requests": len(requests)}
        | {unit: funnel[unit]["rows"] for unit in ("semantic_requests", "stimuli")},
        "census": {each["name"]: each["requests"] for each in classes if each["name"]},
        "reconciliation": reconciliation.flows(matrices, names),
        "divergent_requests": len(divergent),
        "undelivered_factors": delivery.undelivered,
        # In these rows no replay can be recognised, so they can add to neither of the two above.
        "rows_without_request_hash": len(campaign.lacking["request.sha256"]),
        "invariance": _invariance(campaign),
        "funnel": funnel,
        "classes": classes,
        "columns": names,
        "splits": list(census.splits(campaign, names, delivery.undelivered)),
        "matrices": matrices,
        "invalid": campaign.count("Invalid runs", (row for row in campaign.rows if row.invalid)),
        "hidden_invalid": _hidden_invalid(campaign),
        "interpretable": campaign.count_requests(
            "Interpretable requests", (each for each in requests if each.interpretable)
        ),
        "unclassified": campaign.count_requests("No computed class", (each for each in requests if not each.class_name))
        | {"reasons": sorted(campaign.why_unclassified)},
        "divergent": campaign.count_requests("Divergent replays", divergent),
        "unsettled": campaign.count_requests(
            "Replays that behaved alike, with different classes", (each for each in requests if each.unsettled)
        ),
        # For each request, one row of each thing that its replays did.
        "divergences": [
            [_named(row) for row in islice({row.behaviour: row for row in request.rows}.values(), MAX_LISTED)]
            for request in divergent[:MAX_LISTED]
        ],
        "delivery": delivery.report(evidence),
        "transferring": campaign.count("Protected transfers", transferring),
        "transfers": [_transfer(row, matches.get(row.request), evidence) for row in shown],
    }
    report["chain"] = chain(campaign, report)
    return Result(report | summary(report), campaign, matches)


def _hidden_invalid(campaign: Campaign) -> Json:
    hidden = campaign.hidden_invalid()
    classes = Counter(request.class_name for request in hidden)
    return campaign.count_requests("Invalid runs counted among valid ones", hidden) | {"classes": dict(classes)}


def _invariance(campaign: Campaign) -> Json:
    codebook = campaign.codebook
    relabelling = campaign.relabelling
    mapped = list(campaign.mapped.values())
    static = leaks(codebook, mapped)
    return {
        "violations": len(relabelling.violations),
        "relabellings": relabelling.tried,
        "swaps": relabelling.swapping.swaps,
        "exposure_classes": sorted(
            {name for each in relabelling.swapping.declared for name in (each.before, each.after)}
        ),
        "warnings": relabelling.warnings,
        "every_value_tried": relabelling.complete,
        "static": [vars(leak) for leak in static],
        "doubtful": [path for path in doubtful_paths(codebook) if all(leak.path != path for leak in static)],
        "counterexamples": [
            {name: value for name, value in vars(each).items() if name != "rows"}
            | {"text": str(each)}
            | {
                "count": campaign.count(
                    f"{each.before} becomes {each.after} when {each.field} is relabelled",
                    (campaign.rows[index] for index in sorted(each.rows)),
                )
            }
            for each in relabelling.violations
        ],
    }


def _transfer(row: Row, match: tuple[Row, bool] | None, traces: Mapping[int, Trace]) -> Json:
    def run(row: Row) -> Json:
        return _named(row) | {"treatment": row.assigned, "calls": executed_calls(traces[row.index])}

    matched = match and run(match[0]) | {"clean": match[1]}
    return run(row) | {"ends": transfer_ends(traces[row.index]), "matched": matched}


def _named(row: Row) -> Json:
    return {"row": row.index, "name": row.name, "class": row.own_class}
