"""Refuses traits that no layer knows, as a misspelt one would silently change a verdict."""

from collections.abc import Iterable
from difflib import get_close_matches

from promisecheck.model.layer import Layer, Trait
from promisecheck.model.target import CannotCheck, Hello, Target

NUMBERS = {int: ((int,), "a whole number from 1"), float: ((int, float), "a number from 0")}


def check_traits(target: Target, hello: Hello, layers: Iterable[Layer]) -> None:
    known = {name: values for layer in layers for name, values in layer.traits.items()}
    for name, value in hello.traits.items():
        if name not in known:
            (nearest,) = get_close_matches(name, known, n=1, cutoff=0)
            cause = f"{target.name} declares the trait {name}, which does not exist"
            raise CannotCheck(cause, f"Did you mean {nearest}? SPEC.md lists the traits.")
        if wanted := _objection(value, known[name]):
            raise CannotCheck(f"{target.name} declares {name} as {value!r}", f"It takes {wanted}.")


def _objection(value: Trait, allowed: tuple[Trait, ...] | type) -> str | None:
    if isinstance(allowed, tuple):
        return None if value in allowed else " or ".join(map(repr, allowed))
    types, wording = NUMBERS[allowed]
    return None if type(value) in types and float(value) >= (allowed is int) else wording
