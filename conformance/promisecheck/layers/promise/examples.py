"""Small programs that a search tries first, besides the examples of the rules."""

from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from promisecheck.layers.core.choices import with_odd_values
from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Program, nodes, weight
from promisecheck.model.scope import Scope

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
    (
        *(s.Deferred("p1"), s.Deferred("p2"), s.Thenable("t1", (s.Answer("t1", "resolve", "p2"),))),
        *(s.Then("p3", "p1", s.Handler("h1", returns="t1")), s.Then("p4", "p3", s.Handler("h2"))),
        *(s.Resolve("p1", "1"), Idle(), s.Then("p5", "p3", s.Handler("h3")), s.Resolve("p2", "2")),
    ),
    (
        *(s.Deferred("p1"), s.Deferred("p2"), s.Then("p3", "p1", s.Handler("h1"))),
        *(s.Resolve("p1", "p2"), s.Resolve("p2", "1"), s.Then("p4", "p1", s.Handler("h2"))),
    ),
)
"""The plainest programs in which handing reactions over to a leader can upset their order."""


def is_small(example: Program) -> bool:
    return weight(example) < SMALL


def variants(example: Program, scope: Scope) -> Iterator[Program]:
    """With each form of thenable, and with each odd value."""
    if any(isinstance(step, s.Thenable) for step in example):
        for form in get_args(s.Form):
            yield tuple(replace(x, form=form) if isinstance(x, s.Thenable) else x for x in example)
    for variant in with_odd_values(example, scope):
        # Never a function where the example passes what cannot be called.
        thens = (node for node in nodes(variant) if isinstance(node, s.Then))
        if not any(str(then.on_fulfilled).startswith("function") for then in thens):
            yield variant
