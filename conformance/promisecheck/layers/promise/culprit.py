"""Guesses from a program alone which rule is at fault, for when it left no trace."""

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.monitor import CHAIN_RULES
from promisecheck.layers.promise.rules import adoption, host
from promisecheck.model.program import Program, nodes
from promisecheck.model.rule import Rule


def culprit(program: Program) -> Rule | None:
    for node in nodes(program):
        match node:
            case s.Chain():
                return CHAIN_RULES[node.link]
            case s.Fan():
                return host.MANY_HANDLERS_RUN
            case s.Resolve() if _leads_to(program, node.value, node.promise):
                return adoption.SELF_RESOLVE_REJECTS
            case s.Then() if any(
                isinstance(handler, s.Handler) and _leads_to(program, handler.returns, node.id)
                for handler in (node.on_fulfilled, node.on_rejected)
            ):
                return adoption.SELF_RETURN_REJECTS
    return None


def _leads_to(program: Program, value: str, promise: str) -> bool:
    """Whether `value` is the promise, or thenables lead from it to the promise."""
    answers = (node for node in nodes(program) if isinstance(node, s.Answer))
    inner = {each.thenable: each.value for each in answers if each.how == "resolve"}
    while value in inner:
        value = inner.pop(value)
    return value == promise
