"""Simpler forms of the executor layer's steps, for the reducer."""

from collections.abc import Iterator

from msgspec.structs import replace

from promisecheck.layers.executor import steps as s
from promisecheck.model.program import Node
from promisecheck.model.scope import Scope
from promisecheck.model.values import CONSTANTS, KINDS, kind, plainer


def simpler(node: Node, scope: Scope) -> Iterator[Node]:
    match node:
        case s.Resolve() | s.Yield() if kind(node.value) in (*KINDS, *CONSTANTS):
            yield from (replace(node, value=value) for value in plainer(node.value))
        case s.Reject():
            yield replace(node, value="error99")
            yield s.Resolve(node.of, "99")
        case s.Thenable():
            yield s.Deferred(node.id)
        case s.Collection():
            for index in range(len(node.members)):
                members = (*node.members[:index], "99", *node.members[index + 1 :])
                yield replace(node, members=members)
        case s.Nested() if node.form != "coroutine":
            yield s.Start(node.id, node.body, node.returns, node.throws)
