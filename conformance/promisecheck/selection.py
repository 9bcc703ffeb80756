"""Finds the layers, rules and programs that a user names."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import msgspec
from msgspec.structs import fields

from promisecheck.layers import LAYERS, RULES
from promisecheck.model.layer import Layer
from promisecheck.model.loading import load_program
from promisecheck.model.program import Program, nodes, texts, weight
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.target import CannotCheck
from promisecheck.model.values import CONSTANTS, KINDS, kind

MAX_STORED_WEIGHT = 200_000


def select(profile: Profile, layers: Sequence[str] = (), ids: Sequence[str] = ()) -> list[Rule]:
    """The profile's rules in the given layers, and those with the given ids; or all of them."""
    for name in layers:
        find_layer(name)
    for rule in map(find_rule, ids):
        if not profile.includes(rule.profile):
            cause = f"{rule.id} is not in the profile {profile}"
            raise CannotCheck(cause, f"Add --profile {rule.profile}.")
    rules = [
        rule
        for rule in RULES.values()
        if profile.includes(rule.profile)
        and (rule.layer in layers or rule.id in ids or not (layers or ids))
    ]
    if not rules:
        cause = f"the profile {profile} has no rule in the layer {' or '.join(layers)}"
        raise CannotCheck(cause, "Use --profile standard.")
    return rules


def find_rule(rule_id: str, place: str = "") -> Rule:
    if rule_id not in RULES:
        close = get_close_matches(rule_id, RULES, cutoff=0.5)
        hint = (
            f"Did you mean {' or '.join(close)}?"
            if close
            else "`promisecheck explain` lists the rules."
        )
        raise CannotCheck(f"{place}there is no rule {rule_id}", hint)
    return RULES[rule_id]


def rules_citing(clause: str, parts: bool = True) -> list[Rule]:
    """The rules on a clause of Promises/A+ and on its parts, or else on the one it is part of."""
    cited = {
        rule: re.findall(r"\d(?:\.\d){2,}", rule.source)
        for rule in RULES.values()
        if rule.profile is Profile.APLUS
    }
    pattern = re.escape(clause) + (r"(\.\d)*" if parts else "")
    for wanted in (pattern, re.escape(clause.rpartition(".")[0])):
        if found := [r for r in cited if any(re.fullmatch(wanted, n) for n in cited[r])]:
            return found
    raise CannotCheck(f"no rule cites Promises/A+ {clause}", "Its clauses run from 2.1 to 2.3.4.")


def find_layer(name: str) -> Layer:
    if name not in LAYERS:
        raise CannotCheck(f"there is no layer {name}", f"The layers are {', '.join(LAYERS)}.")
    return LAYERS[name]


def parse_program(steps: object, layer: Layer, place: str) -> Program:
    """A stored program, which a person may have edited."""
    try:
        program = load_program(steps, layer.step_type)
    except msgspec.ValidationError as error:
        raise CannotCheck(f"{place}: {error}") from None
    # Reproducers are code, and must get nothing but names and literals from a file.
    for text in texts(program):
        if text not in CONSTANTS and not re.fullmatch(r"[\w -]+", text, re.ASCII):
            raise CannotCheck(f"{place}: {text!r} is neither a name nor a value")
    if not program:
        raise CannotCheck(f"{place}: the program has no step")
    if unknown := next(_unknown_names(program), None):
        raise CannotCheck(f"{place}: {unknown} is no value, and no step makes it")
    if weight(program) > MAX_STORED_WEIGHT:
        raise CannotCheck(f"{place}: it has more than {MAX_STORED_WEIGHT:,} steps")
    return program


def _unknown_names(program: Program) -> Iterator[str]:
    made = {getattr(node, field, None) for node in nodes(program) for field in ("id", "name")}
    for node in nodes(program):
        for field in fields(node):
            value = getattr(node, field.name)
            is_name = isinstance(value, str) and "Literal" not in str(field.type)
            if is_name and value not in made and kind(value) not in (*CONSTANTS, *KINDS, "number"):
                yield value
