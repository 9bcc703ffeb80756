"""Simpler steps for the reducer to try."""

from collections.abc import Iterator

from msgspec.structs import replace

from promisecheck.layers.pool.steps import Many, Pool, Submit
from promisecheck.model.program import Node, smaller_sizes
from promisecheck.model.scope import Scope


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    if isinstance(node, Many):
        yield Submit(node.name, node.ending, node.quick)
    if isinstance(node, Many | Pool):
        yield from (replace(node, size=size) for size in smaller_sizes(node.size))
