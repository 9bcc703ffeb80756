"""Where the commands write: files, and the progress line."""

import os
import sys
from pathlib import Path
from time import monotonic
from typing import Any, Self

import click

from promisecheck.engine.search import Harvest
from promisecheck.model.layer import Layer
from promisecheck.model.target import CannotCheck

BROKEN, CANNOT_CHECK, INTERRUPTED = 1, 2, 130
"""Exit statuses."""
REFRESH_SECONDS = 0.1
CLEAR_LINE = "\r\x1b[K"


class OutputPath(click.Path):
    """A file to write, refused before the run if that cannot work."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, writable=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        folder = Path(value).parent
        if not folder.is_dir():
            self.fail(f"there is no directory {str(folder)!r}.", param, ctx)
        if not Path(value).exists() and not os.access(folder, os.W_OK):
            self.fail(f"the directory {str(folder)!r} is not writable.", param, ctx)
        return super().convert(value, param, ctx)


def write_output(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}") from None


class Progress:
    """One line that keeps being rewritten, on a terminal only."""

    def __init__(self) -> None:
        self.enabled = sys.stderr.isatty()
        self.due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.enabled:
            click.echo(CLEAR_LINE, nl=False, err=True)

    def show(self, layer: Layer, harvest: Harvest) -> None:
        if self.enabled and monotonic() >= self.due:
            self.due = monotonic() + REFRESH_SECONDS
            line = f"{layer.name}: {harvest.programs:,} programs, {len(harvest.findings)} failures"
            click.echo(CLEAR_LINE + line, nl=False, err=True)
