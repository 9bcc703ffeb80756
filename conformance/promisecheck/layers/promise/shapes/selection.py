"""Selects the fixed programs that suit a target, for this layer and for those that build on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import get_args

from msgspec.structs import replace

from promisecheck.layers.core.choices import with_odd_values
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import adoption, aplus, dialects, state
from promisecheck.layers.promise.rules.index import RULES
from promisecheck.layers.promise.shapes.enlargements import with_each_fan
from promisecheck.layers.promise.shapes.sizes import interleaved_copies
from promisecheck.layers.promise.traits import CHAINING, DISPATCH, beyond_language, can_be_thrown
from promisecheck.model.layer import CHUNK_BYTES, Decoder
from promisecheck.model.program import Node, Program, nodes, weight
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.scope import Scope
from promisecheck.model.traits import Trait, departures, of_other_dialects, steered
from promisecheck.model.values import CONSTANTS, UNRAISABLE_KINDS

SMALL = 20
"""The examples of the rules on sizes weigh more than this, and all others less."""
NEEDED_FOR_SCENARIOS = (state.RESOLVE_ADOPTS, adoption.ADOPTS_PROMISE, adoption.THENABLE_FULFILS)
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


class Selection:
    def __init__(
        self,
        scope: Scope,
        rules: Sequence[Rule],
        traits: tuple[Trait, ...],
        admits: Callable[[Node, Scope], bool],
        misuse: Rule,
    ) -> None:
        """The example of `misuse` oversteps the dialect on purpose."""
        self.scope, self.admits, self.misuse = scope, admits, misuse
        self.steered = steered(traits, scope)
        left_out = of_other_dialects(traits, scope).union(beyond_language(scope))
        self.rules = [rule for rule in rules if scope.allows(rule) and rule not in left_out]
        self.odd_values = ["error1", *(value for value in CONSTANTS if value in scope.values)]
        """Never none, though a driver need have no constant."""
        self.is_ordinary = not any(departures(traits, scope))
        unusable = (r in scope.broken or r.id in scope.inexpressible for r in NEEDED_FOR_SCENARIOS)
        self.has_scenarios = self.is_ordinary and not any(unusable)
        """Whatever the profile, so that `aplus` runs those of them that it defines."""
        checks_all = scope.inexpressible.isdisjoint(rule.id for rule in RULES if not rule.needs)
        self.is_sound = self.has_scenarios and checks_all and not scope.broken
        """Programs that lean on every rule would take the blame for any that has failed."""

    def examples(self, fresh: Iterable[Program], repeating: Iterable[Program]) -> list[Program]:
        """Those of the rules, with programs that need a fresh process and that repeat one thing."""
        small = _small_examples(self.rules)
        large = [*fresh, *(rule.example for rule in self.rules if rule.example not in small)]
        if self.is_sound:
            # What builds up must show here first, or the search takes it for a passing failure.
            large += repeating
        programs = [*small, *large, *(each for one in small for each in self._variants(one))]
        if DISPATCH.of(self.scope) == "inline":
            # Inline dispatch gets this wrong most easily, and few random programs have it.
            has_then = CHAINING.of(self.scope) == "new"
            overtaking = dialects.REENTRANT_HANDLER_OVERTAKES.example
            programs.append(overtaking if has_then else OBSERVE_FROM_A_HANDLER)
        misuses = [self.misuse.example] if self.misuse in self.rules else []
        return [*self.admitted(programs), *misuses]

    def shapes(self, own: Iterable[Program], random: Random) -> Iterator[Program]:
        """A layer's own, and then the examples of its rules at size."""
        yield from self.admitted(own)
        small = _small_examples(rule for rule in self.rules if rule is not self.misuse)
        if not self.scope.broken:  # Or they would mostly find again, at more cost, what is known.
            yield from self.admitted(interleaved_copies(small))
        if self.is_sound:
            yield from self.admitted(with_each_fan(small, random))

    def admitted(self, programs: Iterable[Program]) -> Iterable[Program]:
        scope = self.scope
        if scope.profile is Profile.APLUS:
            programs = filter(aplus.defines, programs)
        # Looking through a program costs more than running it, so it pays to know this.
        throws_anything = can_be_thrown("1", scope) and scope.values.isdisjoint(UNRAISABLE_KINDS)
        if self.is_ordinary and throws_anything:
            return programs
        return (each for each in programs if all(self.admits(node, scope) for node in nodes(each)))

    def _variants(self, example: Program) -> Iterator[Program]:
        """With each form of thenable, and with each odd value."""
        if any(isinstance(step, s.Thenable) for step in example):
            for form in get_args(s.Form):
                yield tuple(replace(x, form=form) if type(x) is s.Thenable else x for x in example)
        for variant in with_odd_values(example, self.scope):
            # Never a function where the example passes what cannot be called.
            thens = (node for node in nodes(variant) if isinstance(node, s.Then))
            if not any(str(then.on_fulfilled).startswith("function") for then in thens):
                yield variant


def small_programs(decode: Decoder, count: int, random: Random) -> Iterator[Program]:
    for _ in range(count):
        yield decode([random.randbytes(CHUNK_BYTES) for _ in range(random.randint(4, 8))])


def _small_examples(rules: Iterable[Rule]) -> list[Program]:
    return [rule.example for rule in rules if weight(rule.example) < SMALL]
