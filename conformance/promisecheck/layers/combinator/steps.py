"""The steps that the combinator layer adds to the promise layer's."""

from typing import Literal, TypeAlias

from promisecheck.layers.promise.steps import Argument, Derivation, PromiseStep
from promisecheck.model.program import Name, Step, Value

Combinator: TypeAlias = Literal["all", "allSettled", "any", "race"]
Timing: TypeAlias = Literal["settled", "plain", "ascending", "descending"]


class Finally(Derivation, frozen=True):
    callback: Argument = None
    needs = ("finally",)


class Combine(Step, frozen=True):
    id: Name
    combinator: Combinator
    inputs: tuple[Value, ...] = ()

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.combinator,)


class CombineMany(Step, frozen=True):
    """Combine `size` inputs, each of which settles with its own index."""

    id: Name
    combinator: Combinator
    size: int
    timing: Timing = "settled"
    """Settled before the call, with plain numbers for those that fulfil, or after it in order."""
    rejecting: bool = False
    last_differs: bool = False
    """The last input goes the other way than `rejecting` says."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.combinator,)


CombinatorStep: TypeAlias = PromiseStep | Finally | Combine | CombineMany
