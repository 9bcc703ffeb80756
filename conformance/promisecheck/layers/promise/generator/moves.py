"""Decodes choices into a promise program.

The first chunk sets the program's mix, so that programs differ in kind and a common fault does not
hide the rest. The second settles what is still open at the end. Each other chunk makes one move.

Most promises are meant for an outcome from the start, so that the steps go into handlers that run.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple, get_args

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.generator.builder import Builder
from promisecheck.layers.promise.rules import adoption, handlers, state
from promisecheck.model.program import Idle, Name, Program, Step, Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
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
        self.menu: list[Callable[[], object]] = []
        self.moves = [
            Move(self.then, (3, 5, 8)),
            Move(self.settle, (2, 3, 5)),
            Move(self.new_promise, (1, 2)),
            Move(self.idle, (0, 1, 3)),
            Move(self.settle_again, (0, 0, 1, 3)),
            Move(self.answer_later, (0, 1, 2)),
            Move(self.several_thens, (0, 0, 0, 1)),
        ]
        if scope.wants(handlers.CATCH_IS_THEN):
            self.moves.append(Move(self.catch, (0, 0, 2)))

    def __call__(self, chunks: Sequence[bytes]) -> Program:
        self.make_moves(chunks)
        return self.finish()

    def make_moves(self, chunks: Sequence[bytes], extend: Callable[[bytes], bytes] = bytes) -> None:
        """`extend` makes more choices of a chunk, for moves that need them."""
        mix, ending, *choices = chunks
        self.start(extend(mix))
        menu = self.menu = []
        for make, weights in self.moves:
            menu += [make] * self.pick(weights)
        if self.chance(3) and self.may.taint:
            self.steps.append(s.TaintPrimitives())
        # Some faults only show in what is used after it has settled, or after a queue has drained.
        interval = self.byte() % len(choices) if choices and self.chance(25) else None
        for index, chunk in enumerate(choices):
            self.load(extend(chunk))
            self.pick(menu)()
            if index == interval:
                self.load(extend(ending[::-1]))
                self.settle_the_rest()
                self.idle()
        self.load(extend(ending))

    def finish(self) -> Program:
        if self.chance(4):
            self.resolve_with_itself()
        self.settle_the_rest()
        return tuple(self.steps)

    def settle_the_rest(self) -> None:
        """Settle most of what is open, so that handlers run."""
        waiting = [name for name in self.resolvable + self.thenables if name not in self.used]
        while waiting:
            name = waiting.pop(self.byte() % len(waiting))
            if self.chance(15):
                self.idle()
            if self.chance(self.mix.neglecting):
                continue
            fails = self.next_call_fails(name)
            if name not in self.thenables:
                self.steps.append(self.settling(name, fails))
            elif fails:
                self.steps.append(s.Answer(name, "reject", self.throwable(self.plain())))
            else:
                self.steps.append(s.Answer(name, "resolve", self.plain()))

    def nested_moves(self) -> None:
        while self.depth < MAX_DEPTH and self.chance(self.mix.nesting):
            self.pick(self.menu)()

    # Values

    def promise(self) -> Name:
        return self.among(self.promises) if self.promises else self.new_promise()

    def reason(self) -> Value:
        is_odd = self.chance(self.oddness // 2)
        if is_odd and self.may.reject_with_thenables and self.depth < MAX_DEPTH:
            names = self.adoptables
            return self.pick(names) if names and self.chance(60) else self.thenable(inf)
        return self.throwable(self.plain())

    def throws(self, percent: int, rule: Rule, settling: Name) -> Value | None:
        if not self.chance(percent) or rule in self.scope.broken:
            return None
        self.used.add(settling)
        return self.reason()

    def resolution(self, below: float = inf) -> Value:
        return self.adoptable(below) if self.chance(self.mix.adopting) else self.plain()

    def adoptable(self, below: float) -> Value:
        known = [name for name in self.adoptables if self.rank[name] < below]
        if known and self.chance(55):
            return self.pick(known)
        if self.chance(self.mix.thenable_share) and self.depth < MAX_DEPTH:
            return self.thenable(below)
        if self.may.adopt_foreign and self.chance(15):
            return self.deferred(below, foreign=True)
        return self.fresh_promise(40, below)

    def fresh_promise(self, settled: int, below: float = inf) -> Name:
        if self.mix.following and self.chance(self.mix.following):
            return self.follower(below)
        return self.settled(below) if self.chance(settled) else self.deferred(below)

    def thenable(self, below: float) -> Name:
        name, rank = self.name("t"), self.rank_below(below)
        form: s.Form = self.pick(FORMS) if self.chance(35) else "object"
        self.fails[name] = self.chance(self.mix.failing)
        self.depth += 1
        if self.chance(self.mix.misbehaving // 5) and self.may.throw_from_getters:
            step = s.Thenable(name, unreadable=self.reason(), form=form)
        else:
            body: list[Step] = []
            meddles = self.chance(self.mix.misbehaving // 3) and self.may.settle_from_thenables
            if meddles and self.resolvable:
                fails = self.chance(50)
                body.append(self.settling(self.among(self.resolvable), fails))
            answers = (not self.chance(35)) + (
                self.chance(self.mix.misbehaving) and self.may.answer_twice
            )
            body += [self.answer(name, rank) for _ in range(answers)]
            rule = adoption.THEN_LATE_THROW_IGNORED if answers else adoption.THEN_THROW_REJECTS
            throws = self.throws(
                self.mix.misbehaving // 2 if answers else self.mix.misbehaving, rule, name
            )
            recurs = self.pick((1, 1, 2, 3)) if self.may.recur and self.chance(5) else 0
            step = s.Thenable(name, tuple(body), throws, None, recurs, form)
        self.depth -= 1
        self.steps.append(step)
        self.rank[name] = rank
        self.adoptables.append(name)
        self.thenables.append(name)
        return name

    def answer(self, thenable: Name, rank: float) -> s.Answer:
        if self.next_call_fails(thenable):
            return s.Answer(thenable, "reject", self.reason())
        return s.Answer(thenable, "resolve", self.resolution(rank))

    def handler(self) -> s.Handler:
        name = self.name("h")
        throws = self.reason() if self.chance(self.mix.failing // 2) else None
        # What is made before the handler can be settled from outside it; what is made in it cannot.
        returns = self.resolution() if throws is None and not self.chance(25) else UNDEFINED
        outer = self.enter()
        self.nested_moves()
        if throws is None and returns == UNDEFINED:
            returns = self.resolution()
        return s.Handler(name, self.leave(outer), returns, throws)

    def argument(self, missing: int) -> s.Argument:
        return self.no_handler() if self.chance(missing) else self.handler()

    def no_handler(self) -> Value | None:
        if not (self.may.pass_junk and self.chance(25)):
            return None
        value = self.plain()
        return None if value.startswith("function") else value

    def spare_argument(self) -> s.Argument:
        """For the side of `then` that is not meant to run."""
        return self.no_handler() if self.chance(60) else self.empty_handler()

    def empty_handler(self) -> s.Handler:
        return s.Handler(self.name("h"))

    # Moves

    def deferred(self, below: float = inf, foreign: bool = False) -> Name:
        name = self.name("p")
        self.steps.append(s.Deferred(name, foreign))
        self.fails[name] = self.chance(self.mix.failing)
        self.resolvable.append(name)
        if not foreign:
            return self.declare(name, self.rank_below(below))
        self.rank[name] = -inf
        self.foreign.add(name)
        self.adoptables.append(name)
        return name

    def private(self) -> Name:
        """A promise that later moves may settle, but use in no other way."""
        name = self.name("p")
        self.steps.append(s.Deferred(name))
        self.resolvable.append(name)
        self.rank[name] = -inf
        return name

    def follower(self, below: float = inf) -> Name:
        """The last in a line of promises that adopt one another, which a library may shorten."""
        line = [self.deferred(below)]
        for _ in range(self.pick((1, 1, 1, 1, 2, 2, 3, 5))):
            line.append(self.deferred(self.rank[line[-1]]))
        links = list(pairwise(line))
        for promise, leader in links[:: self.pick((1, -1))]:
            for _ in range(self.pick((0, 0, 0, 0, 0, 1, 1, 3))):
                self.attach_empty_handlers(self.pick((promise, promise, leader)))
            self.used.add(promise)
            self.adopters.add(promise)
            self.fails[promise] = self.fails[line[-1]]
            self.steps.append(s.Resolve(promise, leader))
        if self.chance(50):
            self.steps.append(self.settling(line[-1], self.next_call_fails(line[-1])))
            if self.chance(50):
                self.idle()
        self.focus = line[0]
        return line[0]

    def settled(self, below: float = inf) -> Name:
        fails = self.chance(self.mix.failing)
        if not (self.may.make_rejected if fails else self.may.make_resolved):
            name = self.deferred(below)
            self.steps.append(self.settling(name, self.next_call_fails(name)))
            return name
        name, rank = self.name("p"), self.rank_below(below)
        self.fails[name] = fails
        if fails:
            self.steps.append(s.Rejected(name, self.reason()))
            return self.declare(name, rank)
        self.depth += 1
        value = self.resolution(rank) if self.may.cast and self.depth < MAX_DEPTH else self.plain()
        self.depth -= 1
        if value in self.promises and not self.may.cast_own:
            value = self.plain()
        self.steps.append(s.Resolved(name, value))
        self.fails[name] = self.fails.get(value, False)
        return self.declare(name, rank)

    def construct(self) -> Name:
        name = self.name("p")
        self.rank[name] = rank = self.rank_below(inf)
        self.resolvable.append(name)
        self.constructed.add(name)
        outer = self.enter()
        # The promise itself does not exist yet, but its resolving functions do.
        for _ in range(self.pick((1, 1, 0, 2))):
            self.call_resolver(name)
        self.nested_moves()
        body = self.leave(outer)
        late = name in self.used
        rule = state.EXECUTOR_LATE_THROW_IGNORED if late else state.EXECUTOR_THROW_REJECTS
        # What it throws is made before it, so that must not use its resolving functions.
        self.resolvable.remove(name)
        self.steps.append(s.Construct(name, body, self.throws(30, rule, name)))
        self.resolvable.append(name)
        return self.declare(name, rank)

    def new_promise(self) -> Name:
        if self.may.construct and self.depth < MAX_DEPTH and self.chance(25):
            return self.construct()
        return self.fresh_promise(33)

    def call_resolver(self, promise: Name) -> None:
        again = promise in self.used
        how = "reject" if self.next_call_fails(promise) else "resolve"
        ignoring = state.rule_that_ignores(how, promise in self.adopters)
        if again and (ignoring in self.scope.broken or not self.may.settle_twice):
            return
        if self.mix.cancelling and self.will_cancel(promise):
            self.steps.append(s.Cancel(promise))
            return
        if how == "reject":
            self.steps.append(s.Reject(promise, self.reason()))
            return
        # What cancelling does to a promise that is locked in differs from dialect to dialect.
        adopts = self.may.adopt_by_hand and promise not in self.foreign and not self.mix.cancelling
        value = self.resolution(self.rank[promise]) if adopts else self.plain()
        if value in self.rank:
            self.adopters.add(promise)
            if not again:
                self.fails[promise] = self.fails.get(value, False)
        self.steps.append(s.Resolve(promise, value))

    def settle(self) -> None:
        unused = [name for name in self.resolvable if name not in self.used]
        self.call_resolver(self.among(unused) if unused else self.deferred())

    def settle_again(self) -> None:
        used = [name for name in self.resolvable if name in self.used]
        self.call_resolver(self.among(used) if used else self.deferred())

    def answer_later(self) -> None:
        options = [t for t in self.thenables if self.may.answer_twice or t not in self.used]
        if options:
            thenable = self.pick(options)
            self.steps.append(self.answer(thenable, self.rank[thenable]))
        else:
            self.then()

    def idle(self) -> None:
        if self.depth == 0:
            self.steps.append(Idle())

    def derive(self, step: s.Derivation, *arguments: s.Argument) -> None:
        returned = [handler.returns for handler in arguments if isinstance(handler, s.Handler)]
        self.steps.append(step)
        self.declare(step.id, self.rank_above(step.of, *returned))

    def then(self) -> None:
        of = self.promise()
        fails = self.fails.get(of)
        if fails is None or self.chance(10):
            arguments = self.argument(missing=20), self.argument(missing=45)
            self.derive(s.Then(self.name("p"), of, *arguments), *arguments)
            return
        due, spare, name = self.argument(missing=20), self.spare_argument(), self.name("p")
        self.derive(s.Then(name, of, spare, due) if fails else s.Then(name, of, due, spare), due)
        if isinstance(due, s.Handler):
            fails = due.throws is not None or self.fails.get(due.returns, False)
        self.fails[name] = fails

    def attach_empty_handlers(self, of: Name) -> None:
        self.steps.append(s.Then(self.name("p"), of, self.empty_handler(), self.empty_handler()))

    def catch(self) -> None:
        of, argument = self.promise(), self.argument(missing=10)
        self.derive(s.Catch(self.name("p"), of, argument), argument)

    def several_thens(self) -> None:
        of = self.promise()
        for _ in range(self.pick((2, 3, 4, 5, 9))):
            both = self.empty_handler(), self.empty_handler()
            arguments = self.pick((both, both, (both[0], None), (None, both[1])))
            self.derive(s.Then(self.name("p"), of, *arguments))

    def resolve_with_itself(self) -> None:
        """The one cycle that has a defined outcome, on promises that nothing else settles."""
        source = self.deferred()
        self.used.add(source)
        by_hand = self.chance(50)
        if not (self.may.resolve_with_self if by_hand else self.may.return_self):
            return
        promise = source if by_hand else self.name("p")
        fails = self.chance(40)
        value, wrappers = promise, []
        for _ in range(self.pick((0, 0, 0, 0, 1, 1, 2, 3))):
            inner, value = value, self.name("t")
            wrappers.append(s.Thenable(value, (s.Answer(value, "resolve", inner),)))
        if by_hand:
            self.steps += wrappers
        else:
            handler = s.Handler(self.name("h"), tuple(wrappers), value)
            self.steps.append(s.Then(promise, source, *((None, handler) if fails else (handler,))))
        if self.chance(50):
            self.steps.append(s.Then(self.name("p"), promise, None, self.empty_handler()))
        if by_hand:
            self.steps.append(s.Resolve(source, value))
        else:
            self.steps.append(self.settling(source, fails))
