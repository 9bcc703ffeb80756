"""The layer as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from random import Random
from types import MappingProxyType
from typing import Any

from msgspec.structs import replace

from promisecheck.layers.core.sizes import WEAR
from promisecheck.layers.promise import (
    acts,
    adoptions,
    aplus,
    events,
    examples,
    grammar,
    histories,
    loads,
    shapes,
    steps,
)
from promisecheck.layers.promise.culprit import culprit, rule_at_size
from promisecheck.layers.promise.dialect_monitor import DialectMonitor
from promisecheck.layers.promise.discovery import discover
from promisecheck.layers.promise.futures import FutureGenerator
from promisecheck.layers.promise.generator import PromiseGenerator
from promisecheck.layers.promise.job_order import JobOrderMonitor
from promisecheck.layers.promise.misfit import misfit
from promisecheck.layers.promise.monitor import PromiseMonitor
from promisecheck.layers.promise.rules import RULES, adoption, dialects, handlers, host, state
from promisecheck.layers.promise.simpler import simpler
from promisecheck.layers.promise.traits import (
    CHAINING,
    DISPATCH,
    TRAITS,
)
from promisecheck.model.layer import CHUNK_BYTES, Decoder, Layer, has_uncaught
from promisecheck.model.observation import NoEnd
from promisecheck.model.program import Node, Program, Value, nodes
from promisecheck.model.rule import Judgement, Profile, Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Crashed, Hung, Trace
from promisecheck.model.traits import Trait, departures, steered
from promisecheck.model.traits import of_other_dialects as left_out
from promisecheck.model.values import CONSTANTS, UNRAISABLE_KINDS

PROGRAMS_PER_LOADED_ONE = 12
APLUS_SAMPLE = 400
NEEDED_FOR_NESTS = (
    host.DEEP_THENABLES_SETTLE,
    state.RESOLVE_ADOPTS,
    adoption.THEN_READ_ONCE,
    adoption.FIRST_ANSWER_WINS,
)


class PromiseLayer:
    builds_on: tuple[str, ...] = ()
    name = "promise"
    rules = RULES
    step_type: Any = steps.PromiseStep
    event_type: Any = events.PromiseEvent
    features = MappingProxyType(
        {
            "then": "then method",
            "cancel": "cancellation",
            "executor": "constructor",
            "resolved": "Promise.resolve",
            "cast": "Promise.resolve",
            "rejected": "Promise.reject",
            "catch": "catch method",
            "reports": "reports of unhandled rejections",
            "late-reports": "reports of rejections that are handled late",
        }
    )
    needs_one_of = frozenset({"deferred"})
    lacking = "promises"
    programs = 5_400
    rules_on_misuse: tuple[Rule, ...] = (dialects.ODD_REASON_NOT_LOST,)

    dialect: tuple[Trait, ...] = TRAITS

    monitor = PromiseMonitor
    dialect_monitor = DialectMonitor
    job_order_monitor = JobOrderMonitor

    def __init__(self) -> None:
        self.trait_names = frozenset(trait.name for trait in self.dialect)

    def decoder(self, scope: Scope) -> Decoder:
        scope = steered(self.dialect, scope)
        if CHAINING.of(scope) != "new":
            return FutureGenerator(scope)
        decode, narrow = PromiseGenerator(scope), PromiseGenerator(aplus.narrowed(scope))
        if scope.profile is Profile.APLUS:
            return narrow
        if state.APLUS_RULES_HOLD not in scope.broken:
            return decode
        # That failure hides those of Promises/A+ in all but its own programs, so make more of them.
        return lambda chunks: (narrow if sum(chunks[0]) % 2 else decode)(chunks)

    def left_out(self, scope: Scope) -> set[Rule]:
        rules = left_out(self.dialect, scope)
        if not grammar.can_be_thrown("t1", scope):
            rules.add(state.THROWN_NOT_UNWRAPPED)
        if aplus.NEGATIVE_ZERO not in scope.values:
            rules.add(state.ZERO_KEEPS_SIGN)
        return rules

    def judge(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        judgement = self._judge_in_dialect(program, trace, scope)
        if not judgement.violations:
            return judgement
        charged = [self._charged(found, program, scope) for found in judgement.violations]
        return Judgement(charged, judgement.exercised - {found.rule for found in charged})

    def _charged(self, found: Violation, program: Program, scope: Scope) -> Violation:
        """A rule of Promises/A+ first fails on a program that `--profile aplus` could have run."""
        found = replace(found, rule=rule_at_size(found.rule, program))
        is_new = found.rule.profile is Profile.APLUS and found.rule not in scope.broken
        # Futures fail that profile as it is, for want of `then`.
        if is_new and CHAINING.of(scope) == "new" and not aplus.defines(program):
            return replace(found, rule=aplus.rule_in_place_of(found))
        return found

    def _judge_in_dialect(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        undeclared = self.trait_names.isdisjoint(scope.traits)
        if undeclared and "then" in scope.features and "cancel" not in scope.features:
            return self._judge(self.monitor(scope), program, trace)
        judgement = self._judge(self.dialect_monitor(scope), program, trace)
        in_force = list(departures(self.dialect, scope))
        heirs = {old: each.rule for each in in_force for old in each.replaces}
        at_fault = {old: each.rule for each in in_force for old in each.excludes} | heirs
        return Judgement(
            [replace(v, rule=at_fault.get(v.rule, v.rule)) for v in judgement.violations],
            {heirs.get(rule, rule) for rule in judgement.exercised},
        )

    def _judge(self, monitor: PromiseMonitor, program: Program, trace: Trace) -> Judgement:
        if isinstance(trace[0], Crashed | Hung):
            return Judgement([Violation(self.culprit(program), NoEnd(trace[0]), 0)], set())
        scope, judgement = monitor.scope, monitor.judge(trace)
        if scope.profile is not Profile.EXACT or not monitor.complete or monitor.derailed:
            return judgement
        exact = self.job_order_monitor(scope).judge(trace)
        return Judgement(
            judgement.violations + exact.violations, judgement.exercised | exact.exercised
        )

    def culprit(self, program: Program) -> Rule:
        """The rule to blame for a program that left no trace."""
        return culprit(program) or self.monitor.crash_rule

    def budget(self, scope: Scope) -> int:
        return self.programs

    def layer(self) -> Layer:
        return Layer(
            name=self.name,
            rules=self.rules,
            step_type=self.step_type,
            event_type=self.event_type,
            features=self.features,
            needs_one_of=self.needs_one_of,
            lacking=self.lacking,
            traits=self.dialect,
            builds_on=self.builds_on,
            budget=self.budget,
            generator=self.decoder,
            examples=self.examples,
            shapes=self.sizes,
            simpler=self.simpler,
            monitor=self.judge,
            blame=lambda program, scope: self.judge(program, [Hung()], scope).violations[0].rule,
            discover=discover,
            beyond_language=self.left_out,
            left_unusable=self.left_unusable,
            mismatches=lambda program, trace: filter(None, [misfit(program, trace)]),
        )

    def discover(self, run: Callable[[Program], Trace]) -> Iterator[str]:
        return discover(run)

    def examples(self, scope: Scope) -> list[Program]:
        rules = set(filter(scope.allows, self.rules)) - self.left_out(scope)
        plain = [rule.example for rule in self.rules if rule in rules]
        small = list(filter(examples.is_small, plain))
        large = [example for example in plain if example not in small]
        if host.MANY_HANDLERS_RUN in rules:
            large[:0] = shapes.for_a_fresh_process()
        if self.bears_loads(scope):
            # What builds up must show here first, or the search takes it for a passing failure.
            large += self.wear(scope)
        varied = (variant for example in small for variant in examples.variants(example, scope))
        programs = [*small, *large, *varied]
        if handlers.HANDLERS_IN_ORDER in rules and self.has_histories(scope):
            after = programs.index(handlers.HANDLERS_IN_ORDER.example) + 1
            programs[after:after] = examples.ORDER_ACROSS_ADOPTION
        if state.STAYS_PENDING in rules and CHAINING.of(scope) == "new":
            # Only these can break its rules first. Others would show the same faults less plainly.
            programs = [*filter(aplus.defines, programs), *self.aplus_sample(scope), *programs]
        if state.EXECUTOR_LATE_THROW_IGNORED in rules and not self.is_ordinary(scope):
            # Once `settles-once` has failed, this could pass for an echo of it.
            programs.insert(0, examples.THROW_AFTER_FULFILLING)
        if DISPATCH.of(scope) == "inline":
            # Inline dispatch gets this wrong most easily, and few random programs have it.
            chains = CHAINING.of(scope) == "new"
            overtaking = dialects.REENTRANT_HANDLER_OVERTAKES.example
            programs.append(overtaking if chains else examples.OBSERVE_FROM_A_HANDLER)
        # These overstep the dialect on purpose.
        misuses = [rule.example for rule in self.rules_on_misuse if rule in rules]
        return [*self.admitted(programs, scope), *misuses]

    def aplus_sample(self, scope: Scope) -> Iterator[Program]:
        """The same under every profile and seed."""
        decode, random = self.decoder(aplus.narrowed(scope)), Random(0)
        return (_small_program(decode, random) for _ in range(APLUS_SAMPLE))

    def admitted(self, programs: Iterable[Program], scope: Scope) -> Iterator[Program]:
        if scope.profile is Profile.APLUS:
            programs = filter(aplus.defines, programs)
        if self.admits_all(scope):
            return iter(programs)
        return (each for each in programs if all(self.admits(node, scope) for node in nodes(each)))

    def admits_all(self, scope: Scope) -> bool:
        """Looking through a program costs more than running it, so it pays to know this."""
        throws_anything = grammar.can_be_thrown("1", scope)
        return (
            self.is_ordinary(scope)
            and throws_anything
            and scope.values.isdisjoint(UNRAISABLE_KINDS)
        )

    def admits(self, node: Node, scope: Scope) -> bool:
        return grammar.admits(node, scope)

    def misfit(self, program: Program, trace: Trace) -> str | None:
        return misfit(program, trace)

    def left_unusable(self, trace: Trace) -> bool:
        """An error that escapes from a job queue can stop it for good, and then no probe runs."""
        probe = trace[-1]
        answered = isinstance(probe, events.Probed) and any(probe.outcomes.values())
        return not answered and has_uncaught(trace)

    def sizes(self, scope: Scope, random: Random) -> Iterable[Program]:
        programs = chain(self.own_shapes(scope, random), self.examples_at_size(scope, random))
        return self.admitted(programs, scope)

    def own_shapes(self, scope: Scope, random: Random) -> Iterator[Program]:
        odd_values = self.odd_values(scope) if self.bears_loads(scope) else []
        yield from shapes.programs(odd_values, random)
        if self.has_histories(scope):
            yield from adoptions.programs(random)
        if self.bears_loads(scope):
            yield from adoptions.harder_programs(random)
            yield from shapes.crowds([host.LATE_HANDLING_IS_REPORTED.example], [WEAR])
            yield from acts.amid_jobs(random)
            yield from acts.throngs(odd_values, random)
            yield from loads.applied(loads.LOADS, self.small_programs(scope, random), random)
        if all(map(steered(self.dialect, scope).wants, NEEDED_FOR_NESTS)):
            yield from shapes.nests()

    def wear(self, scope: Scope) -> Iterator[Program]:
        return acts.wear()

    def small_programs(self, scope: Scope, random: Random) -> Iterator[Program]:
        """Random ones, to put under loads."""
        decode = self.decoder(scope)
        for _ in range(self.budget(scope) // PROGRAMS_PER_LOADED_ONE):
            yield _small_program(decode, random)

    def odd_values(self, scope: Scope) -> list[Value]:
        """Never none, though a driver need have no constant."""
        return ["error1", *(value for value in CONSTANTS if value in scope.values)]

    def is_ordinary(self, scope: Scope) -> bool:
        return not any(departures(self.dialect, scope))

    def has_histories(self, scope: Scope) -> bool:
        """Whatever the profile, so that `aplus` runs those of them that it defines."""
        unusable = (r in scope.broken or r.id in scope.inexpressible for r in histories.NEEDED)
        return self.is_ordinary(scope) and not any(unusable)

    def bears_loads(self, scope: Scope) -> bool:
        """Loads lean on every rule. If one has failed, they would take the blame for that."""
        checks_all = scope.inexpressible.isdisjoint(rule.id for rule in RULES if not rule.needs)
        return self.has_histories(scope) and checks_all and not scope.broken

    def examples_at_size(self, scope: Scope, random: Random) -> Iterator[Program]:
        if scope.broken:
            return  # They would mostly find again, at more cost, what is known.
        others = {*self.left_out(scope), *self.rules_on_misuse}
        plain = (r.example for r in self.rules if scope.allows(r) and r not in others)
        small = list(filter(examples.is_small, plain))
        yield from shapes.crowds(small)
        if self.bears_loads(scope):
            yield from loads.with_each_fan(small, random)

    def simpler(self, node: Node, scope: Scope) -> Iterable[Node]:
        return (each for each in self.replacements(node, scope) if self.admits(each, scope))

    def replacements(self, node: Node, scope: Scope) -> Iterable[Node]:
        return simpler(node, scope)


def _small_program(decode: Decoder, random: Random) -> Program:
    return decode([random.randbytes(CHUNK_BYTES) for _ in range(random.randint(4, 8))])


LAYER = PromiseLayer().layer()
