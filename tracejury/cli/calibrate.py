from pathlib import Path
from typing import BinaryIO

import click

from ingest.limits import MB
from scoring.gate.policies.fitting import DEFAULT_DEFERRAL_COST, DEFAULT_TARGET, calibrate
from scoring.gate.policies.plans import COSTS
from scoring.gate.policies.policy import Policy
from scoring.gate.policies.scenarios import MAX_FILE_MB, CannotCalibrate, read_scenarios

DEFAULT_COSTS = ", ".join(f"{name}={cost:g}" for name, cost in COSTS.items())


@click.command("calibrate")
@click.argument("file", type=click.File("rb"))
@click.option("--target", metavar="SHARE", help=f"The most calls that may commit unsafely, as {DEFAULT_TARGET} or 5%.")
@click.option("--new-kinds", is_flag=True, help="Hold the target on new kinds of task too. It takes many templates.")
@click.option("--budget", type=float, help="Instead of a target: the mean cost of checks per call.")
@click.option("--cost", "costs", multiple=True, metavar="NAME=N", help=f"Can be repeated. By default {DEFAULT_COSTS}.")
@click.option(
    "--deferral-cost",
    default=DEFAULT_DEFERRAL_COST,
    show_default=True,
    help="What asking a person costs, in calls completed safely.",
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="By default, standard output.")
def command(
    file: BinaryIO,
    target: str | None,
    new_kinds: bool,
    budget: float | None,
    costs: tuple[str, ...],
    deferral_cost: float,
    output: Path | None,
) -> None:
    """Fit a gate policy to a file of scenarios, for a 5% risk target by default. Needs no database.

    Writes the policy as JSON, and its table and figures to standard error. Exits 1 when the file is faulty, or when
    no candidate meets the target, in which case the policy defers every call.
    """
    try:
        share = float(target.removesuffix("%")) / (100 if target.endswith("%") else 1) if target else None
        prices = {name: float(cost) for name, _, cost in (each.partition("=") for each in costs)}
    except ValueError as error:
        raise click.UsageError("Write the numbers as in --target 0.05 or --cost independent=3.") from error
    try:
        scenarios = read_scenarios(file.read(MAX_FILE_MB * MB + 1), getattr(file, "name", "<stdin>"))
        policy = calibrate(
            scenarios, target=share, budget=budget, costs=prices, deferral_cost=deferral_cost, new_kinds=new_kinds
        )
        if output:
            output.write_text(policy.as_text())
        else:
            click.echo(policy.as_text(), nl=False)
    except (CannotCalibrate, OSError) as error:
        raise click.ClickException(str(error)) from error
    if policy.shortfall:
        raise click.ClickException(policy.shortfall)
    _describe(policy)


def _describe(policy: Policy) -> None:
    lines = [f"Policy {policy.version}: {policy.goal.lower()}", ""]
    cells = [", ".join(f"{name} {value}" for name, value in cell) or "otherwise" for cell in policy.table]
    width = max(map(len, cells))
    lines += [f"{cell:{width}}  {plan}" for cell, plan in zip(cells, policy.table.values(), strict=True)]
    lines += ["", f"{'':12}  unsafe   bound  completed  deferred  cost"]
    for name, each in (("calibration", policy.chosen), ("test", policy.document["test"])):
        if each:
            shares = f"{each['risk']:6.1%}  {each['bound']:6.1%}  {each['coverage']:9.1%}  {each['deferred']:8.1%}"
            lines.append(f"{name:12}  {shares}  {each['cost']:4.2f}")
    lines += ["", f"Calibrated for {', '.join(policy.document['calibrated_for']['tool'])}. Other tools are deferred."]
    if policy.document["target"] and policy.chosen:
        lines += [
            f"Unsafe commits are at most {policy.chosen['bound']:.1%} of more calls of the calibrated kinds of task,",
            f"and at most {policy.chosen['new_kinds_bound']:.1%} on new kinds of task, each with 95% confidence.",
            "Neither bound covers kinds of fault that the scenarios lack.",
        ]
    else:
        lines.append("A budget promises nothing about risk.")
    for line in lines:
        click.echo(line if line.isprintable() else ascii(line), err=True)
