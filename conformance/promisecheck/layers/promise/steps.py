"""The steps of the promise layer."""

from typing import Literal, TypeAlias

from msgspec import field

from promisecheck.layers.core import steps as core
from promisecheck.model.program import Name, Node, Step, Value, smaller_sizes
from promisecheck.model.values import UNDEFINED, kind


class Deferred(Step, frozen=True):
    """Make a pending promise and keep its resolving functions."""

    id: Name
    foreign: bool = False
    """Make one of the engine's own promises, where the target's are another kind."""


class Construct(Step, frozen=True):
    """Make a promise whose executor keeps the resolving functions, runs `body` and may throw."""

    id: Name
    body: tuple[Step, ...] = ()
    throws: Value | None = None
    needs = ("executor",)


class Resolved(Step, frozen=True):
    """Call `Promise.resolve`."""

    id: Name
    value: Value
    needs = ("resolved",)


class Rejected(Step, frozen=True):
    """Call `Promise.reject`."""

    id: Name
    value: Value
    needs = ("rejected",)


class Resolve(Step, frozen=True):
    promise: Name
    value: Value


class Reject(Step, frozen=True):
    promise: Name
    value: Value


class Cancel(core.Cancel, frozen=True):
    name: Name = field(name="promise")
    needs = ("cancel",)


class Handler(Node, frozen=True):
    """A function that runs `body`, then throws or returns."""

    id: Name
    body: tuple[Step, ...] = ()
    returns: Value = UNDEFINED
    throws: Value | None = None


Argument: TypeAlias = Handler | Value | None
"""What is passed where a handler belongs: one, something that cannot be called, or nothing."""


class Derivation(Step, frozen=True):
    """A step that makes the promise `id` from the promise `of`."""

    id: Name
    of: Name

    @property
    def stand_in(self) -> Name:
        return self.of


class Then(Derivation, frozen=True):
    on_fulfilled: Argument = None
    on_rejected: Argument = None
    needs = ("then",)


class Catch(Derivation, frozen=True):
    on_rejected: Argument = None
    needs = ("catch",)


class Observe(Step, frozen=True):
    """Attach handlers to a future that has no `then`. What they return or throw goes nowhere."""

    of: Name
    on_fulfilled: Handler
    on_rejected: Handler


class Pipe(Step, frozen=True):
    """Attach handlers that replace the outcome of a future which chains in place."""

    of: Name
    on_fulfilled: Handler
    on_rejected: Handler


Form: TypeAlias = Literal["object", "function", "bare", "array", "inherited"]


class Thenable(Step, frozen=True):
    """Make a thenable. Each call of its `then` runs `body`, and may throw."""

    id: Name
    body: tuple[Step, ...] = ()
    throws: Value | None = None
    unreadable: Value | None = None
    """Reading `then` throws this."""
    recurs: int = 0
    """This many calls only resolve with the thenable itself, before the others run `body`."""
    form: Form = "object"

    @property
    def weight(self) -> int:
        return 1 + self.recurs

    @property
    def stand_in(self) -> Name | None:
        answers = (step for step in self.body if isinstance(step, Answer))
        inner = next((each.value for each in answers if each.how == "resolve"), "")
        return inner if kind(inner) == "t" and inner != self.id else None


class Answer(Step, frozen=True):
    """Call a function that a thenable's `then` was given.

    In the thenable's own body this answers the call at hand. Anywhere else it answers every call,
    past and future, so that all who share a thenable share one outcome.
    """

    thenable: Name
    how: Literal["resolve", "reject"]
    value: Value

    @property
    def belongs_in(self) -> Name:
        return self.thenable


def answering(name: Name, *values: Value) -> Thenable:
    """A thenable that resolves at once, with each of these."""
    return Thenable(name, tuple(Answer(name, "resolve", value) for value in values))


class TaintPrimitives(Step, frozen=True):
    """Give numbers, strings and booleans a `then` method until the program ends."""


Link: TypeAlias = Literal["empty", "handler", "resolve", "return", "recursion", "thenable"]


class Chain(Derivation, frozen=True):
    """Pass the outcome of `of` along `size` links of one kind."""

    link: Link
    size: int
    needs = ("then",)

    @property
    def sizes_to_try(self) -> list[int]:
        """No deep ones: near the edge of the stack, a failure comes and goes."""
        return smaller_sizes(min(self.size, 65))


class Fan(Step, frozen=True):
    """Attach `size` pairs of handlers to one promise, and tally their calls."""

    id: Name
    of: Name
    size: int
    shared: bool = False
    """Attach the very same pair each time. It numbers its calls as they come."""


PromiseStep: TypeAlias = (
    Deferred | Construct | Resolved | Rejected | Resolve | Reject | Then | Catch
    | Thenable | Answer | TaintPrimitives | Chain | Fan | Observe | Pipe | Cancel
    | core.CommonStep
    | core.PauseStep
)  # fmt: skip
