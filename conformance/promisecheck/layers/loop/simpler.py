"""Simpler steps for the reducer to try."""

from collections.abc import Iterator

from promisecheck.layers.loop.steps import Job, Later, Many, Post, Soon
from promisecheck.model.program import Node
from promisecheck.model.scope import Scope


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    match node:
        case Later() | Post() if "soon" in scope.features:
            yield Soon(node.name, node.body, node.throws, node.arguments)
        case Job():
            yield Later(node.name, node.body)
        case Many():
            yield {"later": Later, "soon": Soon, "job": Job}[node.via](node.name)
