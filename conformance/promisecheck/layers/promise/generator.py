"""Decodes choices into a promise program.

The first chunk sets the program's mix, so that programs differ in kind and a common fault does not
hide the rest. The second settles what is still open at the end. Each other chunk makes one move.
"""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple, get_args

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.builder import Builder
from promisecheck.layers.promise.grammar import can_be_given_to_reject, can_be_thrown
from promisecheck.layers.promise.rules import adoption, dialects, handlers, state
from promisecheck.model.layer import Scope
from promisecheck.model.program import Idle, Name, Program, Step, Value
from promisecheck.model.rule import Rule
from promisecheck.model.values import UNDEFINED

MAX_DEPTH = 3
FORMS = get_args(s.Form)


class Move(NamedTuple):
    make: Callable[[], object]
    weights: tuple[int, ...]
    """The mix picks one."""


class PromiseGenerator(Builder):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.adopts_by_hand = scope.wants(state.RESOLVE_ADOPTS)
        self.constructs = scope.wants(state.EXECUTOR_RUNS_AT_ONCE)
        self.has_resolved = scope.allows(state.STATIC_RESOLVE_FULFILS)
        self.has_rejected = scope.allows(state.STATIC_REJECT_REJECTS)
        self.casts = scope.allows(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.casts_own = scope.wants(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.has_foreign = scope.wants(adoption.ADOPTS_FOREIGN_PROMISE)
        self.recurs = scope.wants(adoption.THENABLE_MAY_RECUR)
        self.taints = scope.wants(adoption.PRIMITIVES_ARE_PLAIN)
        self.passes_junk = scope.wants(handlers.NON_CALLABLE_IGNORED)
        self.own_cycles = scope.wants(adoption.SELF_RESOLVE_REJECTS)
        self.returns_self = scope.wants(adoption.SELF_RETURN_REJECTS)
        self.wraps_reasons = all(
            map(scope.wants, (state.THROWN_NOT_UNWRAPPED, state.REASON_NOT_UNWRAPPED))
        )
        self.answers_twice = scope.wants(adoption.FIRST_ANSWER_WINS)
        self.getters_throw = scope.wants(adoption.GETTER_THROW_REJECTS)
        self.settles_from_thenables = not scope.broken & {*state.IGNORING_RULES}
        self.cancels = all(
            map(scope.wants, (dialects.CANCEL_SETTLES, dialects.LATE_CANCEL_IGNORED))
        )
        self.gives_odd_reasons = dialects.ODD_REASON_NOT_LOST not in scope.broken
        self.takes_any_reason = all(can_be_thrown(odd, scope) for odd in ("1", *self.odd_values))
        self.moves = self.repertoire()

    def repertoire(self) -> list[Move]:
        moves = [
            Move(self.then, (3, 5, 8)),
            Move(self.settle, (2, 3, 5)),
            Move(self.new_promise, (1, 2)),
            Move(self.idle, (0, 1, 3)),
            Move(self.settle_again, (0, 0, 1, 3)),
            Move(self.answer_later, (0, 1, 2)),
            Move(self.several_thens, (0, 0, 0, 1)),
        ]
        if self.scope.wants(handlers.CATCH_IS_THEN):
            moves.append(Move(self.catch, (0, 0, 2)))
        return moves

    def __call__(self, chunks: Sequence[bytes]) -> Program:
        mix, ending, *choices = chunks
        self.start(mix)
        if self.chance(3) and self.taints:
            self.emit(s.TaintPrimitives())
        for chunk in choices:
            self.load(chunk)
            self.pick(self.menu)()
        self.load(ending)
        self.finish()
        return tuple(self.block.steps)

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        self.foreign: set[Name] = set()
        self.used: set[Name] = set()
        """Promises whose resolving functions some step calls, and thenables that one answers."""
        self.adopters: set[Name] = set()
        self.constructed: set[Name] = set()
        self.menu = [move.make for move in self.moves for _ in range(self.pick(move.weights))]
        self.adopting = self.pick((0, 25, 45, 70))
        self.thenable_share = self.pick((0, 30, 60, 100))
        self.misbehaving = self.pick((0, 30, 70))
        self.failing = self.pick((0, 30, 50, 80))
        self.nesting = self.pick((0, 20, 50))
        self.focusing = self.pick((0, 30, 70))
        self.cancelling = self.pick((0, 0, 15, 40)) if self.cancels else 0

    def finish(self) -> None:
        """Settle most of what is open, so that handlers run."""
        if self.chance(4):
            self.resolve_with_itself()
        waiting = [n for n in self.block.resolvable + self.block.thenables if n not in self.used]
        while waiting:
            name = waiting.pop(self.byte() % len(waiting))
            if self.chance(15):
                self.idle()
            if self.chance(12):
                continue
            fails = self.chance(self.failing)
            if name not in self.block.thenables:
                self.emit(self.settling(name, fails))
            elif fails:
                self.emit(s.Answer(name, "reject", self.throwable(self.plain())))
            else:
                self.emit(s.Answer(name, "resolve", self.plain()))

    def nested_moves(self) -> None:
        while self.depth < MAX_DEPTH and self.chance(self.nesting):
            self.pick(self.menu)()

    # Values

    def promise(self) -> Name:
        return self.among(self.block.promises) if self.block.promises else self.new_promise()

    def reason(self) -> Value:
        if self.chance(self.oddness // 2) and self.wraps_reasons and self.depth < MAX_DEPTH:
            names = self.block.adoptable
            return self.pick(names) if names and self.chance(60) else self.thenable(inf)
        return self.throwable(self.plain())

    def throwable(self, value: Value) -> Value:
        if self.takes_any_reason or can_be_thrown(value, self.scope):
            return value
        return self.name("error")

    def will_cancel(self, promise: Name) -> bool:
        """Not one with an executor, which may be running before its promise exists."""
        return promise not in self.constructed and self.chance(self.cancelling)

    def settling(self, promise: Name, fails: bool) -> Step:
        """A step that settles a promise directly."""
        if self.cancelling and self.will_cancel(promise):
            return s.Cancel(promise)
        value = self.plain()
        if not fails:
            return s.Resolve(promise, value)
        if self.takes_any_reason or (
            self.gives_odd_reasons and can_be_given_to_reject(value, self.scope)
        ):
            return s.Reject(promise, value)
        return s.Reject(promise, self.throwable(value))

    def throws(self, percent: int, rule: Rule, settling: Name) -> Value | None:
        if not self.chance(percent) or rule in self.scope.broken:
            return None
        self.used.add(settling)
        return self.reason()

    def resolution(self, below: float = inf) -> Value:
        if not self.chance(self.adopting):
            return self.plain()
        return self.adoptable(below)

    def adoptable(self, below: float) -> Value:
        known = [name for name in self.block.adoptable if self.rank[name] < below]
        if known and self.chance(55):
            return self.pick(known)
        if self.chance(self.thenable_share) and self.depth < MAX_DEPTH:
            return self.thenable(below)
        if self.has_foreign and self.chance(15):
            return self.deferred(below, foreign=True)
        if self.chance(60):
            return self.deferred(below)
        return self.settled(below)

    def thenable(self, below: float) -> Name:
        name, rank = self.name("t"), self.rank_below(below)
        form: s.Form = self.pick(FORMS) if self.chance(35) else "object"
        self.depth += 1
        if self.chance(self.misbehaving // 5) and self.getters_throw:
            step = s.Thenable(name, unreadable=self.reason(), form=form)
        else:
            body: list[Step] = []
            meddles = self.chance(self.misbehaving // 3) and self.settles_from_thenables
            if meddles and self.block.resolvable:
                fails = self.chance(50)
                body.append(self.settling(self.among(self.block.resolvable), fails))
            answers = (not self.chance(35)) + (self.chance(self.misbehaving) and self.answers_twice)
            body += [self.answer(name, rank) for _ in range(answers)]
            rule = adoption.THEN_LATE_THROW_IGNORED if answers else adoption.THEN_THROW_REJECTS
            throws = self.throws(self.misbehaving // 2, rule, name)
            recurs = self.pick((1, 1, 2, 3)) if self.recurs and self.chance(5) else 0
            step = s.Thenable(name, tuple(body), throws, None, recurs, form)
        self.depth -= 1
        self.emit(step)
        self.rank[name] = rank
        self.block.adoptable.append(name)
        self.block.thenables.append(name)
        return name

    def answer(self, thenable: Name, rank: float) -> s.Answer:
        self.used.add(thenable)
        if self.chance(self.failing):
            return s.Answer(thenable, "reject", self.reason())
        return s.Answer(thenable, "resolve", self.resolution(rank))

    def handler(self) -> s.Handler:
        name = self.name("h")
        throws = self.reason() if self.chance(self.failing // 2) else None
        # What is made before the handler can be settled from outside it; what is made in it cannot.
        returns = self.resolution() if throws is None and not self.chance(25) else UNDEFINED
        outer = self.enter()
        self.nested_moves()
        if throws is None and returns == UNDEFINED:
            returns = self.resolution()
        return s.Handler(name, self.leave(outer), returns, throws)

    def argument(self, missing: int) -> s.Argument:
        if not self.chance(missing):
            return self.handler()
        if self.passes_junk and self.chance(25):
            return self.junk()
        return None

    def junk(self) -> Value | None:
        value = self.plain()
        return None if value.startswith("function") else value

    # Moves

    def deferred(self, below: float = inf, foreign: bool = False) -> Name:
        name = self.name("p")
        self.emit(s.Deferred(name, foreign))
        self.block.resolvable.append(name)
        if not foreign:
            return self.declare(name, self.rank_below(below))
        self.rank[name] = -inf
        self.foreign.add(name)
        self.block.adoptable.append(name)
        return name

    def private(self) -> Name:
        """A promise that later moves may settle, but use in no other way."""
        name = self.name("p")
        self.emit(s.Deferred(name))
        self.block.resolvable.append(name)
        self.rank[name] = -inf
        return name

    def settled(self, below: float = inf) -> Name:
        fails = self.chance(self.failing)
        if not (self.has_rejected if fails else self.has_resolved):
            name = self.deferred(below)
            self.used.add(name)
            self.emit(self.settling(name, fails))
            return name
        name, rank = self.name("p"), self.rank_below(below)
        if fails:
            self.emit(s.Rejected(name, self.reason()))
            return self.declare(name, rank)
        self.depth += 1
        value = self.resolution(rank) if self.casts and self.depth < MAX_DEPTH else self.plain()
        self.depth -= 1
        if value in self.block.promises and not self.casts_own:
            value = self.plain()
        self.emit(s.Resolved(name, value))
        return self.declare(name, rank)

    def construct(self) -> Name:
        name = self.name("p")
        self.rank[name] = rank = self.rank_below(inf)
        self.block.resolvable.append(name)
        self.constructed.add(name)
        outer = self.enter()
        # The promise itself does not exist yet, but its resolving functions do.
        for _ in range(self.pick((1, 1, 0, 2))):
            self.call_resolver(name)
        self.nested_moves()
        body = self.leave(outer)
        late = name in self.used
        rule = state.EXECUTOR_LATE_THROW_IGNORED if late else state.EXECUTOR_THROW_REJECTS
        self.emit(s.Construct(name, body, self.throws(30, rule, name)))
        return self.declare(name, rank)

    def new_promise(self) -> Name:
        choice = self.byte() % 4
        if choice == 3 and self.constructs and self.depth < MAX_DEPTH:
            return self.construct()
        return self.settled() if choice == 2 else self.deferred()

    def call_resolver(self, promise: Name) -> None:
        how = "reject" if self.chance(self.failing) else "resolve"
        ignoring = state.rule_that_ignores(how, promise in self.adopters)
        if promise in self.used and ignoring in self.scope.broken:
            return
        self.used.add(promise)
        if self.cancelling and self.will_cancel(promise):
            self.emit(s.Cancel(promise))
            return
        if how == "reject":
            self.emit(s.Reject(promise, self.reason()))
            return
        # What cancelling does to a promise that is locked in differs from dialect to dialect.
        adopts = self.adopts_by_hand and promise not in self.foreign and not self.cancelling
        value = self.resolution(self.rank[promise]) if adopts else self.plain()
        if value in self.rank:
            self.adopters.add(promise)
        self.emit(s.Resolve(promise, value))

    def settle(self) -> None:
        unused = [name for name in self.block.resolvable if name not in self.used]
        self.call_resolver(self.among(unused) if unused else self.deferred())

    def settle_again(self) -> None:
        used = [name for name in self.block.resolvable if name in self.used]
        self.call_resolver(self.among(used) if used else self.deferred())

    def answer_later(self) -> None:
        options = [t for t in self.block.thenables if self.answers_twice or t not in self.used]
        if options:
            thenable = self.pick(options)
            self.emit(self.answer(thenable, self.rank[thenable]))
        else:
            self.then()

    def idle(self) -> None:
        if self.depth == 0:
            self.emit(Idle())

    def derive(self, step: s.Derivation, *arguments: s.Argument) -> None:
        returned = [handler.returns for handler in arguments if isinstance(handler, s.Handler)]
        self.emit(step)
        self.declare(step.id, self.rank_above(step.of, *returned))

    def then(self) -> None:
        of, arguments = self.promise(), (self.argument(missing=20), self.argument(missing=45))
        self.derive(s.Then(self.name("p"), of, *arguments), *arguments)

    def observe_idly(self, of: Name) -> None:
        self.emit(s.Then(self.name("p"), of, s.Handler(self.name("h")), s.Handler(self.name("h"))))

    def catch(self) -> None:
        of, argument = self.promise(), self.argument(missing=10)
        self.derive(s.Catch(self.name("p"), of, argument), argument)

    def several_thens(self) -> None:
        of = self.promise()
        for _ in range(self.pick((2, 3, 4, 5, 9))):
            both = s.Handler(self.name("h")), s.Handler(self.name("h"))
            arguments = self.pick((both, both, (both[0], None), (None, both[1])))
            self.derive(s.Then(self.name("p"), of, *arguments))

    def resolve_with_itself(self) -> None:
        """The one cycle that has a defined outcome, on promises that nothing else settles."""
        source = self.deferred()
        self.used.add(source)
        by_hand = self.chance(50)
        if not (self.own_cycles if by_hand else self.returns_self):
            return
        promise = source if by_hand else self.name("p")
        fails = self.chance(40)
        value = promise
        if self.chance(30):
            value = self.name("t")
        if not by_hand:
            handler = s.Handler(self.name("h"), returns=promise)
            if value != promise:
                thenable = s.Thenable(value, (s.Answer(value, "resolve", promise),))
                handler = s.Handler(handler.id, (thenable,), value)
            self.emit(s.Then(promise, source, *((None, handler) if fails else (handler,))))
        elif value != promise:
            self.emit(s.Thenable(value, (s.Answer(value, "resolve", promise),)))
        if self.chance(50):
            self.emit(s.Then(self.name("p"), promise, None, s.Handler(self.name("h"))))
        if by_hand:
            self.emit(s.Resolve(source, value))
        else:
            self.emit(self.settling(source, fails))
