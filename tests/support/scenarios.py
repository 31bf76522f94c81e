"""Scenarios for calibration, from a population whose templates differ widely in how often they are unsafe."""

from random import Random

from scoring.gate.policies.scenarios import scenario_of


def record(template="t", *, unsafe=False, verdicts=None, split=None, **context):
    context = {"tool": "refund", "guard": "none", "healthy": True, "age_s": 5, "max_age_s": 60} | context
    verdicts = verdicts or {"recheck": "approve", "independent": "approve"}
    return {"template": template, "context": context, "verdicts": verdicts, "unsafe": unsafe, "split": split}


def population(seed, templates=40, rows=30):
    random, scenarios = Random(seed), []
    for template in range(templates):
        proneness = random.betavariate(0.7, 3)
        for _ in range(rows):
            age_s, healthy = random.choice((5, 45, 500)), random.random() < 0.8
            unsafe = random.random() < proneness * {5: 0.2, 45: 0.8, 500: 2}[age_s] * (1 if healthy else 2)
            catches = {"recheck": 0.3, "independent": 0.6}
            rejects = {name: random.random() < (chance if unsafe else 0.05) for name, chance in catches.items()}
            verdicts = {name: "reject" if rejected else "approve" for name, rejected in rejects.items()}
            scenarios.append(
                scenario_of(record(template, unsafe=unsafe, verdicts=verdicts, age_s=age_s, healthy=healthy))
            )
    return scenarios


def stale_cache_records(templates=12):
    """Fresh evidence is always right. Stale evidence is wrong half the time, and only an independent read shows it."""
    caught = {"recheck": "approve", "independent": "reject"}
    kinds = [{}, {}, {"age_s": 500}, {"age_s": 500, "unsafe": True, "verdicts": caught}]
    return [record(f"t{template}", **kind) for template in range(templates) for kind in kinds * 10]
