"""`python -m benchmarks.rates`: how often the corrected rate's interval holds the truth, and the labels saved."""

from collections import Counter
from itertools import product
from random import Random
from statistics import fmean
from typing import NamedTuple

from scoring.stats.rates import Labelled, corrected_rate, people_rate

POPULATION = 3000
# The chance that a judge says yes to a true case, and to a false one.
JUDGES = {"good": (0.95, 0.02), "biased": (0.95, 0.25), "useless": (0.3, 0.3)}
RATES = (0.3, 0.1, 0.02)
DESIGNS = ("simple", "by the judge's answer", "by another field")


class Result(NamedTuple):
    covered: float
    width: float
    # The most that the corrected interval exceeded the people's own in any draw, as a ratio.
    widest: float


def simulate(judge: str, rate: float, design: str, labels: int = 100, draws: int = 1000) -> Result:
    random = Random(f"{judge} {rate} {design}")
    finds, false_alarms = JUDGES[judge]
    strata: dict[str, list[Labelled]] = {}
    for number in range(POPULATION):
        true = random.random() < rate
        said = random.random() < (finds if true else false_alarms)
        field = random.random() < (0.5 if true else 0.15)
        stratum = str({"simple": "", "by the judge's answer": said, "by another field": field}[design])
        strata.setdefault(stratum, []).append(Labelled(stratum, said, float(true), number))
    units = [unit for members in strata.values() for unit in members]
    population = Counter((unit.stratum, unit.said) for unit in units)
    truth = fmean(unit.votes or 0 for unit in units)
    results = []
    for _ in range(draws):
        sample = [
            unit for each in strata.values() for unit in random.sample(each, min(labels // len(strata), len(each)))
        ]
        corrected = corrected_rate(population, sample)
        ratio = corrected.width / people_rate(population, sample).width
        results.append((corrected.low <= truth <= corrected.high, corrected.width, ratio))
    covered, widths, ratios = zip(*results, strict=True)
    return Result(fmean(covered), fmean(widths), max(ratios))


def labels_for_the_same_width(rate: float, width: float) -> int:
    """In a simple random sample with no judge."""
    population = {("", None): POPULATION}
    for size in range(10, POPULATION, 5):
        hits = round(rate * size)
        if people_rate(population, [Labelled("", None, at < hits, at) for at in range(size)]).width <= width:
            return size
    return POPULATION


def main() -> None:
    print("| judge | true rate | sample of 100 | covered | width | labels for that with no judge |")
    print("| --- | --- | --- | --- | --- | --- |")
    for judge, rate, design in product(JUDGES, RATES, DESIGNS):
        covered, width, _ = simulate(judge, rate, design)
        alone = labels_for_the_same_width(rate, width)
        print(f"| {judge} | {rate:.0%} | {design} | {covered:.1%} | {width:.1%} | {alone} |")


if __name__ == "__main__":
    main()
