import json
from typing import TextIO

import click

from benchmarks.simulator import report
from benchmarks.simulator.verifiers import RULES, Judge, scenario
from benchmarks.simulator.worlds import WORLDS, worlds
from scoring.gate.policies.scenarios import scenario_of
from scoring.judge.client import Client, Stopped


@click.command()
@click.option("--seed", default=0, show_default=True)
@click.option("--worlds", "count", default=WORLDS, type=click.IntRange(1), help="For each template and regime.")
@click.option("--seeds", default=1, help="With more than one, also count how often a target is missed.")
@click.option("--output", "-o", type=click.File("w"), help="Write the scenarios here, for `tracejury calibrate`.")
@click.option("--judge-url", help="An OpenAI-compatible endpoint, whose models verify in place of the rules.")
@click.option("--judge-model", "models", multiple=True, help="Give two, to compare one model with two.")
def main(
    seed: int, count: int, seeds: int, output: TextIO | None, judge_url: str | None, models: tuple[str, ...]
) -> None:
    """Simulate proposed writes under six fault regimes, and compare ways of gating them."""
    if bool(judge_url) != bool(models) or len(models) > 2:
        raise click.UsageError("A judge needs --judge-url and one or two of --judge-model.")
    drawn = list(worlds(seed, count))
    try:
        judges = [Judge(Client(judge_url or "", model)) for model in models]
        first, second = (judges[0], judges[-1]) if judges else RULES
        records = [scenario(world, first, second) for world in drawn]
        two_by_two = report.model_and_source(drawn, first, second)
        further = [[scenario(world, first, second) for world in worlds(seed + n, count)] for n in range(1, seeds)]
    except (Stopped, ValueError) as error:
        raise click.ClickException(str(error)) from error
    if output:
        output.writelines(json.dumps(record) + "\n" for record in records)
    scenarios = [scenario_of(record) for record in records]
    print(f"Seed {seed}: {len(scenarios):,} scenarios, verified by {' and '.join(models) or 'rules'}.")
    for judge in judges:
        print(f"{judge.client.model} gave no usable answer to {judge.failures} of {len(judge.answers):,} questions.")
    if len(judges) == 1:
        print("With one model, the rows for two models repeat those for one.")
    print(f"\nModel and source, on all templates\n\n{two_by_two}")
    print(f"\nRisk targets, on the test templates\n\n{report.risk_targets(scenarios)}")
    print(f"\nMatched cost, on the test templates\n\n{report.matched_cost(scenarios)}")
    print(f"\nThe cost of a deferral, on the test templates\n\n{report.deferral_costs(scenarios)}")
    print(f"\nFaults left out, on the test templates\n\n{report.left_out(drawn, scenarios)}")
    if further:
        runs = [scenarios, *([scenario_of(record) for record in run] for run in further)]
        print(f"\nAcross seeds\n\n{report.across_seeds(runs)}")


if __name__ == "__main__":
    main()
