"""The `promisecheck` command."""

from promisecheck.cli.commands import main

__all__ = ["main"]
