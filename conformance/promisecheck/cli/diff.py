"""`promisecheck diff`."""

from typing import Any

import click

from promisecheck.cli import output
from promisecheck.engine.check import Check
from promisecheck.engine.plan import Effort
from promisecheck.gate import target_of
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.model.target import CannotCheck
from promisecheck.reports import terminal
from promisecheck.settings import Settings


@click.command()
@click.argument("a")
@click.argument("b")
@output.layers_option
@click.option("--seed", type=int, default=0, help="Fixes the programs; 0 by default.")
@output.programs_option
@output.runtime_options
def diff(
    a: str, b: str, layers: tuple[str, ...], seed: int, programs: int | None, **runtime: Any
) -> None:
    """Find small programs on which A and B behave differently.

    A and B are targets, and may both conform. Exits with 0 if there is none, and 1 otherwise.
    """
    from promisecheck.engine.comparison import Comparison, Difference
    from promisecheck.reports.differences import side_by_side

    with (
        Check(target_of(Settings(target=a, **runtime)), Profile.EXACT, LAYERS) as left,
        Check(target_of(Settings(target=b, **runtime)), Profile.EXACT, LAYERS) as right,
    ):
        shared = left.hello.features & right.hello.features
        comparisons = [
            Comparison(left, right, layer)
            for layer in (LAYERS[name] for name in dict.fromkeys(layers or LAYERS))
            if left.has(layer) and right.has(layer) and layer.needs_one_of & shared
        ]
        if not comparisons:
            hint = "\n".join(f"{side.target.name} has: {_parts(side)}" for side in (left, right))
            raise CannotCheck(f"{a} and {b} have nothing in common to compare", hint)
        for side in (left, right):
            for text in side.notes:
                click.echo(terminal.note(f"{side.target.name}: {text}"))
        found: list[Difference] = []
        for comparison in comparisons:
            found += comparison.search(Effort(seed, programs), found)
    for difference in sorted(found, key=lambda each: not each.kind.in_outcome):
        click.echo(side_by_side(difference, left, right) + "\n")
    outcomes = sum(each.kind.in_outcome for each in found)
    click.echo(
        f"Kinds of difference: {outcomes} in outcome and {len(found) - outcomes} in timing, in "
        f"{sum(each.programs for each in comparisons):,} programs "
        f"({', '.join(each.layer.name for each in comparisons)})."
    )
    for comparison in comparisons:
        if comparison.stopped:
            click.echo(f"The {comparison.layer.name} layer stopped early, so it may have more.")
    raise SystemExit(output.BROKEN if found else output.CONFORMS)


def _parts(check: Check) -> str:
    parts = (part for layer in LAYERS.values() for part in sorted(layer.needs_one_of))
    return ", ".join(dict.fromkeys(p for p in parts if p in check.hello.features)) or "nothing"
