"""`promisecheck run`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from promisecheck import targets
from promisecheck.cli.output import BROKEN, CANNOT_CHECK, OutputPath, Progress, write_output
from promisecheck.engine.check import Check
from promisecheck.engine.search import Effort
from promisecheck.layers import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.model.target import CannotCheck
from promisecheck.reports import as_json, build_report, terminal
from promisecheck.selection import layers_of, select


@click.command()
@click.argument("target")
@click.option(
    "--profile",
    type=click.Choice([profile.value for profile in Profile]),
    default=Profile.STANDARD.value,
    show_default=True,
    help="Promises/A+ alone; all but job order; or ECMAScript's job order too.",
)
@click.option(
    "--layer", "layers", type=click.Choice(list(LAYERS)), multiple=True, help="Check this layer."
)
@click.option("--rule", "rule_ids", metavar="ID", multiple=True, help="Check this rule.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the programs.")
@click.option(
    "--programs", type=click.IntRange(min=1), metavar="N", help="Random programs a layer."
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="S",
    help="Run random programs for this long instead.",
)
@click.option("--json", "json_path", type=OutputPath(), help="Write the report, with reproducers.")
def run(
    target: str,
    profile: str,
    layers: tuple[str, ...],
    rule_ids: tuple[str, ...],
    seed: int,
    programs: int | None,
    seconds: float | None,
    json_path: Path | None,
) -> None:
    """Check TARGET; `promisecheck targets` lists the forms.

    Exits with 0 if it conforms, 1 if a rule is broken, and 2 if it could not be checked.
    """
    if programs and seconds:
        raise click.UsageError("Give either --programs or --seconds.")
    rules = select(Profile(profile), layers, rule_ids)
    effort = Effort(seed, programs, seconds)
    with (
        _hypothesis_out_of_the_way(),
        Progress() as progress,
        Check(targets.resolve(target), Profile(profile), effort, progress.show) as check,
    ):
        check.load(layers_of(rules)[0])
        if not any(layer.needs_one_of & check.hello.features for layer in LAYERS.values()):
            hint = "Write an adapter file that exports its parts, such as Promise or deferred."
            raise CannotCheck(f"{target} loads, but exports nothing that can be checked", hint)
        click.echo(terminal.header(target, check.hello, check.profile, seed) + "\n")
        check.search(layers_of(rules))
    verdicts = (check.verdict(LAYERS[rule.layer], rule) for rule in rules)
    report = build_report(check, filter(None, verdicts))
    click.echo(terminal.body(report))
    if json_path:
        write_output(json_path, as_json(report))
    if report.with_status("fail"):
        if not json_path:
            click.echo("Add --json FILE to get each failure as a script that runs by itself.")
        raise SystemExit(BROKEN)
    if not report.with_status("pass"):
        raise SystemExit(CANNOT_CHECK)


@contextmanager
def _hypothesis_out_of_the_way() -> Iterator[None]:
    """Hypothesis keeps caches in the current directory unless it is told of another."""
    with TemporaryDirectory(prefix="promisecheck-") as folder:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = folder
        yield
