"""What a target may be asked at all, and how much of each thing one program gets."""

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.builder import Builder
from promisecheck.layers.promise.grammar import can_be_given_to_reject, can_be_thrown
from promisecheck.layers.promise.rules import adoption, dialects, handlers, state
from promisecheck.model.layer import Scope
from promisecheck.model.program import Name, Step, Value


class Mix(Builder):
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

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        self.foreign: set[Name] = set()
        self.used: set[Name] = set()
        """Promises whose resolving functions some step calls, and thenables that one answers."""
        self.adopters: set[Name] = set()
        self.constructed: set[Name] = set()
        self.fails: dict[Value, bool] = {}
        """Whether a promise or thenable is meant to be rejected, where that is easy to tell."""
        if self.chance(15):  # So that one object stands in several places.
            self.favourite = self.name(self.pick(("error", "object")))
        self.adopting = self.pick((0, 25, 45, 70))
        self.thenable_share = self.pick((0, 30, 60, 100))
        self.misbehaving = self.pick((0, 30, 70))
        self.failing = self.pick((0, 15, 30, 50, 50, 80, 100))
        self.nesting = self.pick((0, 20, 50))
        self.neglecting = self.pick((0, 0, 10, 35))
        self.focusing = self.pick((0, 30, 70))
        self.cancelling = self.pick((0, 0, 15, 40)) if self.cancels else 0
        follows = self.adopts_by_hand and not self.cancelling
        self.following = self.pick((0, 0, 0, 15, 50)) if follows else 0

    def next_call_fails(self, name: Name) -> bool:
        """Note a call for a promise or thenable. The first goes the way that it was meant to."""
        meant = None if name in self.used else self.fails.get(name)
        self.used.add(name)
        return self.chance(self.failing) if meant is None else meant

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

    def no_handler(self) -> Value | None:
        if not (self.passes_junk and self.chance(25)):
            return None
        value = self.plain()
        return None if value.startswith("function") else value
