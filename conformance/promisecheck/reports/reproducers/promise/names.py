"""What both languages' printers need to know about a program's names."""

from collections.abc import Mapping

from promisecheck.layers.promise import steps as s
from promisecheck.model.layer import Trait
from promisecheck.model.program import Name, Program, nodes


def deferreds(program: Program) -> set[Name]:
    """The promises whose variable holds a deferred, and not the promise itself."""
    return {node.id for node in nodes(program) if isinstance(node, s.Deferred)}


def settled_from_outside(program: Program, construct: s.Construct) -> bool:
    """Whether steps outside the executor call its resolving functions."""

    def calls(part: object) -> int:
        settlings = (node for node in nodes(part) if isinstance(node, s.Resolve | s.Reject))
        return sum(node.promise == construct.id for node in settlings)

    return calls(program) > calls(construct)


def may_refuse(traits: Mapping[str, Trait]) -> bool:
    """Whether the driver lets a resolving function raise, and goes on."""
    ignores = traits.get("second_settle", "ignored") == "ignored"
    return not ignores or traits.get("reasons") == "exceptions"


def resolver(how: str, promise: Name) -> str:
    """The variable for a resolving function that an executor was given: `resolve2` for p2."""
    return f"{how}{promise.removeprefix('p')}"
