"""Chooses the generator for a target."""

from promisecheck.layers.promise.generator.futures import FutureGenerator
from promisecheck.layers.promise.generator.moves import PromiseGenerator
from promisecheck.layers.promise.rules import aplus, state
from promisecheck.layers.promise.traits import CHAINING
from promisecheck.model.layer import Decoder
from promisecheck.model.rule import Profile
from promisecheck.model.scope import Scope


def decoder(scope: Scope) -> Decoder:
    if CHAINING.of(scope) != "new":
        return FutureGenerator(scope)
    decode, narrow = PromiseGenerator(scope), PromiseGenerator(aplus.narrowed(scope))
    if scope.profile is Profile.APLUS:
        return narrow
    if state.APLUS_RULES_HOLD not in scope.broken:
        return decode
    # That failure hides those of Promises/A+ in all but its own programs, so make more of them.
    return lambda chunks: (narrow if sum(chunks[0]) % 2 else decode)(chunks)
