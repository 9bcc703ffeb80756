"""Gathers the commands, and gives each failure of ours its exit status."""

import io
import os
import sys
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
from promisecheck.model.internal import explained
from promisecheck.reports import terminal


class Sink(io.FileIO):
    """Drops what it cannot write, and keeps the reason."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return os.write(self.fileno(), data)
        except BrokenPipeError:  # The reader has all that it wants.
            pass
        except OSError as error:
            self.error = error
        return len(data)


def _guard_streams() -> dict[str, Sink]:
    """Put a sink under stdout and stderr, unless a caller in this process has redirected them."""
    # Fill any standard descriptor that is closed, or a driver's pipe would get its number.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    sinks = {}
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        if (stream := getattr(sys, name)) is getattr(sys, f"__{name}__"):
            sinks[name] = Sink(descriptor, "w", closefd=False)
            buffer, encoding = io.BufferedWriter(sinks[name]), stream and stream.encoding
            text = io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, text)
    return sinks


class Commands(click.Group):
    """No failure of ours may end a command with 1, which says that a rule is broken."""

    def main(self, *args: Any, **options: Any) -> Any:
        sinks = _guard_streams()
        try:
            return super().main(*args, **options)
        except Exception as error:
            click.echo(terminal.error(error), err=True)
            raise SystemExit(CANNOT_CHECK) from None
        finally:
            for name, sink in sinks.items():
                if sink.error:
                    click.echo(f"error: cannot write to {name}: {sink.error.strerror}", err=True)
                    raise SystemExit(CANNOT_CHECK)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with stoppable():
                return super().invoke(ctx)
        except (EOFError, BrokenPipeError) as error:  # Click would exit with 1.
            raise explained(error) from None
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
