"""Refuses traits that no layer knows, as a misspelt one would silently change a verdict."""

from collections.abc import Iterable
from difflib import get_close_matches

from promisecheck.model.layer import Layer
from promisecheck.model.target import CannotCheck, Hello, Target, TraitValue
from promisecheck.model.traits import Trait

NUMBERS = {int: ((int,), "a whole number from 1"), float: ((int, float), "a number from 0")}


def check_traits(target: Target, hello: Hello, layers: Iterable[Layer]) -> None:
    known = {trait.name: trait for layer in layers for trait in layer.traits}
    for name, value in hello.traits.items():
        if name not in known:
            (nearest,) = get_close_matches(name, known, n=1, cutoff=0)
            cause = f"{target.name} declares the trait {name}, which does not exist"
            raise CannotCheck(cause, f"Did you mean {nearest}? SPEC.md lists the traits.")
        if wanted := _objection(value, known[name]):
            raise CannotCheck(f"{target.name} declares {name} as {value!r}", f"It takes {wanted}.")


def _objection(value: TraitValue, trait: Trait) -> str | None:
    if trait.number is None:
        return None if value in trait.words else " or ".join(map(repr, trait.words))
    types, wording = NUMBERS[trait.number]
    return None if type(value) in types and float(value) >= (trait.number is int) else wording
