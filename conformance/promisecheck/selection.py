"""Which verdicts a user asked for, and the layers to search for them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from promisecheck.layers import LAYERS, RULES
from promisecheck.model.layer import Layer
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.target import CannotCheck


def select(profile: Profile, layers: Sequence[str] = (), ids: Sequence[str] = ()) -> list[Rule]:
    """The profile's rules in the given layers, and those with the given ids; or all of them."""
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


def find_rule(rule_id: str) -> Rule:
    if rule_id not in RULES:
        close = get_close_matches(rule_id, RULES, cutoff=0.5)
        hint = f"Did you mean {' or '.join(close)}?" if close else "SPEC.md lists the rules."
        raise CannotCheck(f"there is no rule {rule_id}", hint)
    return RULES[rule_id]


def layers_of(rules: Iterable[Rule]) -> list[Layer]:
    return [LAYERS[name] for name in dict.fromkeys(rule.layer for rule in rules)]
