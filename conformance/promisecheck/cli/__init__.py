"""The `promisecheck` command."""

from typing import Any

import click

from promisecheck import targets
from promisecheck.cli.diff import diff
from promisecheck.cli.doctor import doctor
from promisecheck.cli.explain import explain
from promisecheck.cli.init import init
from promisecheck.cli.output import CANNOT_CHECK, INTERRUPTED
from promisecheck.cli.run import run
from promisecheck.cli.stored import replay, report
from promisecheck.engine.stopping import stoppable
from promisecheck.model.target import CannotCheck
from promisecheck.reports import terminal


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with stoppable():
                return super().invoke(ctx)
        except CannotCheck as error:
            click.echo(terminal.error(error), err=True)
            ctx.exit(CANNOT_CHECK)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(
    cls=Commands,
    commands=[run, diff, explain, replay, report, init, doctor],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="promisecheck")
def main() -> None:
    """Check a promise library or an async runtime against SPEC.md."""


@main.command("targets")
def list_targets() -> None:
    """List what can be checked."""
    rows = {name: builtin.summary for name, builtin in targets.BUILTINS.items()} | targets.FORMS
    for name, summary in rows.items():
        click.echo(f"{name:<22}{summary}")
