"""Simpler steps for the reducer to try."""

from collections.abc import Iterator

from msgspec.structs import replace

from promisecheck.layers.core.steps import Advance, Turns
from promisecheck.layers.group import steps as s
from promisecheck.model.program import Idle, Node, Repeat
from promisecheck.model.scope import Scope


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    match node:
        case Turns():
            yield Idle()
        case Advance(ms) | s.Timeout(ms=ms) if ms > 2 * s.TICK:
            yield replace(node, ms=s.TICK)
        case s.Sleep(name) | s.Wait(name):
            yield s.Checkpoint(name)
        case s.Raise():
            yield s.Raise("error99")
        case Repeat(1, (step,)):
            yield step
