"""Edits of the correct libraries. Each fault is so plain that its rule's example shows it."""

from promisecheck.layers.limit.steps import Flood, Release
from promisecheck.model.program import Idle
from support import TARGETS, mutant

# Of targets/promise.cjs.
ORDER, RACE = "promise.handlers-in-order", "combinator.race-of-nothing"
CATCH = "promise.catch-is-then"
RACING = "for (const input of inputs) Own.resolve(input).then(resolve, reject);"
FAULTS = {
    ORDER: [("of promise.reactions)", "of promise.reactions.reverse())")],
    CATCH: [("this.then(undefined, onRejected)", "this.then(undefined, undefined)")],
    RACE: [(RACING, f"if (!inputs.length) resolve(); {RACING}")],
}
NO_ANY = [("static any(inputs)", "static some(inputs)")]

# Of targets/limit.cjs.
EXCEEDED, OVER = "limit.never-exceeded", ("let active = 0;", "let active = -1;")
LIMITER = "function limiter(n) {"
ONLY_A_LIMITER = ("{ limiter, parallel, gather, traits }", "{ limiter }")


def flood(size):
    return Flood("p1", "limiter", 1, size), Idle(), Release("p1")


def limiter(folder, *edits):
    """The quickest target to check. Gives the name of its file."""
    return mutant(TARGETS / "limit.cjs", folder, ONLY_A_LIMITER, *edits).name
