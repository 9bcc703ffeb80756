"""What a generator may ask of a target, given what it has and the rules that it has broken."""

from promisecheck.layers.promise.grammar import can_be_thrown
from promisecheck.layers.promise.rules import adoption, dialects, handlers, state
from promisecheck.model.scope import Scope


class Leeway:
    def __init__(self, scope: Scope) -> None:
        self.adopt_by_hand = scope.wants(state.RESOLVE_ADOPTS)
        self.construct = scope.wants(state.EXECUTOR_RUNS_AT_ONCE)
        self.make_resolved = scope.allows(state.STATIC_RESOLVE_FULFILS)
        self.make_rejected = scope.allows(state.STATIC_REJECT_REJECTS)
        self.cast = scope.allows(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.cast_own = scope.wants(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.adopt_foreign = scope.wants(adoption.ADOPTS_FOREIGN_PROMISE)
        self.recur = scope.wants(adoption.THENABLE_MAY_RECUR)
        self.taint = scope.wants(adoption.PRIMITIVES_ARE_PLAIN)
        self.pass_junk = scope.wants(handlers.NON_CALLABLE_IGNORED)
        self.resolve_with_self = scope.wants(adoption.SELF_RESOLVE_REJECTS)
        self.return_self = scope.wants(adoption.SELF_RETURN_REJECTS)
        self.reject_with_thenables = (
            scope.wants(state.THROWN_NOT_UNWRAPPED)
            and state.REASON_NOT_UNWRAPPED not in scope.broken
            and can_be_thrown("t1", scope)
        )
        self.answer_twice = scope.wants(adoption.FIRST_ANSWER_WINS)
        self.throw_from_getters = scope.wants(adoption.GETTER_THROW_REJECTS)
        self.settle_twice = state.SECOND_SETTLE_RETURNS not in scope.broken
        self.settle_from_thenables = scope.broken.isdisjoint(state.IGNORING_RULES)
        self.cancel = all(map(scope.wants, (dialects.CANCEL_SETTLES, dialects.LATE_CANCEL_IGNORED)))
        self.give_odd_reasons = dialects.ODD_REASON_NOT_LOST not in scope.broken
        self.throw_anything = all(can_be_thrown(value, scope) for value in ("1", *scope.values))
