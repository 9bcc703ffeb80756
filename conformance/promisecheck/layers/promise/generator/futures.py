"""Decodes choices into a program for futures, which have no `then`."""

from math import inf

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.generator.moves import PromiseGenerator
from promisecheck.layers.promise.rules import dialects
from promisecheck.layers.promise.traits import CHAINING
from promisecheck.model.program import Name, Value
from promisecheck.model.scope import Scope
from promisecheck.model.values import UNDEFINED


class FutureGenerator(PromiseGenerator):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        in_place = CHAINING.of(scope) == "in-place"
        self.may.pipe &= in_place
        self.observers_meddle = not in_place and scope.wants(dialects.HANDLERS_CHANGE_NOTHING)
        self.may.return_self = self.may.resolve_with_self = False
        self.may.adopt_by_hand &= not in_place

    def then(self) -> None:
        of = self.promise()
        if self.may.pipe and self.chance(50):
            self.steps.append(s.Pipe(of, self.piped_handler(), self.piped_handler()))
        else:
            self.steps.append(s.Observe(of, self.observer(), self.observer()))

    catch = then

    def several_thens(self) -> None:
        of = self.promise()
        for _ in range(self.pick((2, 3, 4, 5, 9))):
            self.attach_empty_handlers(of)

    def attach_empty_handlers(self, of: Name) -> None:
        self.steps.append(s.Observe(of, self.empty_handler(), self.empty_handler()))

    def observer(self) -> s.Handler:
        if self.observers_meddle and self.chance(self.mix.misbehaving // 2):
            return self.handler_that(self.plain(), self.reason() if self.chance(60) else None)
        return self.handler_that(UNDEFINED, None)

    def piped_handler(self) -> s.Handler:
        if self.chance(self.mix.failing // 2):
            return self.handler_that(UNDEFINED, self.reason())
        # Cancelling a future that waits for another may cancel that one, so no program does both.
        if self.mix.cancelling or not self.chance(self.mix.adopting):
            return self.handler_that(self.plain(), None)
        # Both adopt nothing older, so that a future never comes to wait for itself.
        return self.handler_that(self.thenable(-inf) if self.chance(20) else self.private(), None)

    def handler_that(self, returns: Value, throws: Value | None) -> s.Handler:
        outer = self.enter()
        self.nested_moves()
        return s.Handler(self.name("h"), self.leave(outer), returns, throws)
