"""Simpler steps for the reducer to try."""

from collections.abc import Iterator

from promisecheck.layers.group import simpler as of_tasks
from promisecheck.layers.sync.steps import Make
from promisecheck.model.program import Node, smaller_sizes
from promisecheck.model.scope import Scope


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    yield from of_tasks.simpler(node, scope)
    if isinstance(node, Make):
        yield from (Make(node.id, node.kind, size) for size in smaller_sizes(node.capacity))
