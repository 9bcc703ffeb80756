"""Traits: the documented ways in which libraries differ, and the rules that each value selects."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from promisecheck.model.rule import Profile, Rule
from promisecheck.model.scope import Scope


class Departure(NamedTuple):
    """What one value of a trait does to the ordinary rules."""

    rule: Rule
    replaces: tuple[Rule, ...] = ()
    """It answers for the programs of these."""
    excludes: tuple[Rule, ...] = ()
    """These speak of what the dialect does not have."""
    adds: tuple[Rule, ...] = ()


class Trait:
    """It takes a `number`, or a word: the default, one of `others`, or a departure's name."""

    def __init__(
        self,
        name: str,
        default: str | float | None,
        *others: str,
        number: type | None = None,
        **departures: Departure,
    ) -> None:
        self.name, self.default, self.number = name, default, number
        self.departures = {value.replace("_", "-"): each for value, each in departures.items()}
        self.words = [word for word in (default, *others, *self.departures) if type(word) is str]

    @property
    def rules(self) -> set[Rule]:
        """Those among which it chooses."""
        return {rule for each in self.departures.values() for rule in (each.rule, *each.replaces)}

    def of(self, scope: Scope) -> Any:
        """The value in force. Promises/A+ knows no dialects."""
        heeded = scope.profile is not Profile.APLUS
        return scope.traits.get(self.name, self.default) if heeded else self.default


def departures(traits: Iterable[Trait], scope: Scope) -> Iterator[Departure]:
    """Those in force."""
    return filter(None, (trait.departures.get(trait.of(scope)) for trait in traits))


def of_other_dialects(traits: tuple[Trait, ...], scope: Scope) -> set[Rule]:
    every = (each for trait in traits for each in trait.departures.values())
    rules = {rule for each in every for rule in (each.rule, *each.adds)}
    for each in departures(traits, scope):
        rules = rules.difference((each.rule, *each.adds)).union(each.replaces, each.excludes)
    return rules


def steered(traits: tuple[Trait, ...], scope: Scope) -> Scope:
    """A scope in which a generator avoids what the dialect lacks, or is known to get wrong."""
    avoided = set(scope.broken)
    for each in departures(traits, scope):
        avoided.update(each.excludes, each.replaces if each.rule in scope.broken else ())
    return replace(scope, broken=frozenset(avoided))
