"""The layer's fixed programs, in the order in which a search runs them."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.sizes import REPETITIONS
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.generator.decoder import decoder
from promisecheck.layers.promise.rules import adoption, aplus, dialects, host, state
from promisecheck.layers.promise.rules.handlers import HANDLERS_IN_ORDER
from promisecheck.layers.promise.rules.index import RULES
from promisecheck.layers.promise.shapes import adoptions, handlers, sizes
from promisecheck.layers.promise.shapes.enlargements import ENLARGEMENTS, enlarged
from promisecheck.layers.promise.shapes.selection import Selection, small_programs
from promisecheck.layers.promise.traits import CHAINING, TRAITS, admits
from promisecheck.model.program import Idle, Program, Repeat
from promisecheck.model.scope import Scope

APLUS_SAMPLE, ENLARGED_PROGRAMS = 400, 450
NEEDED_FOR_NESTS = (
    host.DEEP_THENABLES_SETTLE,
    state.RESOLVE_ADOPTS,
    adoption.THEN_READ_ONCE,
    adoption.FIRST_ANSWER_WINS,
)
THROW_AFTER_FULFILLING = (s.Construct("p1", (s.Resolve("p1", "1"),), throws="error1"),)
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


def examples(scope: Scope) -> list[Program]:
    chosen = Selection(scope, RULES, TRAITS, admits, dialects.ODD_REASON_NOT_LOST)
    fresh = sizes.for_a_fresh_process() if host.MANY_HANDLERS_RUN in chosen.rules else ()
    programs = chosen.examples(fresh, handlers.repetitions())
    if HANDLERS_IN_ORDER in chosen.rules and chosen.has_scenarios:
        after = programs.index(HANDLERS_IN_ORDER.example) + 1
        programs[after:after] = chosen.admitted(ORDER_ACROSS_ADOPTION)
    if state.STAYS_PENDING in chosen.rules and CHAINING.of(scope) == "new":
        # Only these can break the rules of Promises/A+ first, and they show faults most plainly.
        # The sample is the same under every profile and seed.
        sample = small_programs(decoder(aplus.narrowed(chosen.steered)), APLUS_SAMPLE, Random(0))
        programs[:0] = chosen.admitted([*filter(aplus.defines, programs), *sample])
    if state.EXECUTOR_LATE_THROW_IGNORED in chosen.rules and not chosen.is_ordinary:
        # Once `settles-once` has failed, this could pass for an echo of it.
        programs.insert(0, THROW_AFTER_FULFILLING)
    return programs


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    chosen = Selection(scope, RULES, TRAITS, admits, dialects.ODD_REASON_NOT_LOST)
    return chosen.shapes(_own_shapes(chosen, random), random)


def _own_shapes(chosen: Selection, random: Random) -> Iterator[Program]:
    yield from sizes.programs(chosen.odd_values if chosen.is_sound else [], random)
    if chosen.has_scenarios:
        yield from adoptions.programs(random)
    if chosen.is_sound:
        yield from adoptions.harder_programs(random)
        yield (Repeat(REPETITIONS, host.LATE_HANDLING_IS_REPORTED.example),)
        yield from handlers.among_jobs(random)
        yield from handlers.among_handlers(chosen.odd_values, random)
        small = small_programs(decoder(chosen.steered), ENLARGED_PROGRAMS, random)
        yield from enlarged(ENLARGEMENTS, small, random)
    if all(map(chosen.steered.wants, NEEDED_FOR_NESTS)):
        yield from sizes.nests()
