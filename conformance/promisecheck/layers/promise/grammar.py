"""Which steps a dialect has. A program with any other would ask what the target never promised."""

from promisecheck.layers.core.choices import throws_anything
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.traits import ADOPTION, CHAINING, REASONS
from promisecheck.model.program import Node, Value
from promisecheck.model.scope import Scope
from promisecheck.model.values import EXCEPTION_KINDS, UNRAISABLE_KINDS, kind

ADOPTIONS_FOR_LINK = {
    "thenable": ("any",),
    **dict.fromkeys(("resolve", "return", "recursion"), ("any", "own")),
}


def can_be_reason(value: Value, scope: Scope) -> bool:
    if REASONS.of(scope) == "exceptions":
        return kind(value) in EXCEPTION_KINDS
    return kind(value) not in UNRAISABLE_KINDS


def can_be_thrown(value: Value, scope: Scope) -> bool:
    """What the language cannot throw is no matter of dialect, so this holds under `aplus` too."""
    if not throws_anything(scope):
        return kind(value) in EXCEPTION_KINDS
    return can_be_reason(value, scope)


def can_be_given_to_reject(value: Value, scope: Scope) -> bool:
    return kind(value) in UNRAISABLE_KINDS or can_be_reason(value, scope)


def admits(node: Node, scope: Scope) -> bool:
    match node:
        case s.Derivation() if CHAINING.of(scope) != "new":
            return False
        case s.Chain() if node.link in ADOPTIONS_FOR_LINK:
            return ADOPTION.of(scope) in ADOPTIONS_FOR_LINK[node.link]
        case s.Resolve() if CHAINING.of(scope) == "in-place":
            # To observe such a future is to return its value from a handler, which would adopt it.
            return kind(node.value) != "p"
        case s.Reject():
            return can_be_given_to_reject(node.value, scope)
        case s.Rejected() | s.Answer(how="reject"):
            return can_be_reason(node.value, scope)
    thrown = (getattr(node, field, None) for field in ("throws", "unreadable"))
    return all(can_be_thrown(value, scope) for value in thrown if value)
