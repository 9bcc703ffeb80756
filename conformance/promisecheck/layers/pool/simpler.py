"""Simpler steps for the reducer to try."""

from collections.abc import Iterator

from promisecheck.layers.pool.steps import Many, Submit
from promisecheck.model.program import Node
from promisecheck.model.scope import Scope


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    if isinstance(node, Many):
        yield Submit(node.name, node.ending, node.quick)
