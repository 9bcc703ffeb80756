"""Small programs that a search tries first, besides the examples of the rules."""

from collections.abc import Iterator

from promisecheck.layers.choices import with_odd_values
from promisecheck.layers.promise import steps as s
from promisecheck.model.layer import Scope
from promisecheck.model.program import Program, nodes, weight

SMALL = 20
"""The examples of the rules on sizes weigh more than this, and all others less."""

THROW_AFTER_FULFILLING = (s.Construct("p1", (s.Resolve("p1", "1"),), throws="error1"),)
OBSERVE_FROM_A_HANDLER = (
    s.Deferred("p1"),
    s.Observe(
        "p1",
        s.Handler("h1", (s.Observe("p1", s.Handler("h2"), s.Handler("h3")),)),
        s.Handler("h4"),
    ),
    s.Observe("p1", s.Handler("h5"), s.Handler("h6")),
    s.Resolve("p1", "1"),
)
ORDER_ACROSS_ADOPTION = (
    *(s.Deferred("p1"), s.Deferred("p2"), s.Then("p3", "p1", s.Handler("h1"))),
    *(s.Resolve("p1", "p2"), s.Resolve("p2", "1"), s.Then("p4", "p1", s.Handler("h2"))),
)
"""The plainest program in which handing reactions over to a leader can upset their order."""


def is_small(example: Program) -> bool:
    return weight(example) < SMALL


def variants(example: Program, scope: Scope) -> Iterator[Program]:
    """With odd values, but never a function where the example passes what cannot be called."""
    for variant in with_odd_values(example, scope):
        thens = (node for node in nodes(variant) if isinstance(node, s.Then))
        if not any(str(then.on_fulfilled).startswith("function") for then in thens):
            yield variant
