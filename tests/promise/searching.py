"""Searches in this process, which spares a test the command's start-up and what it does not ask."""

from contextlib import suppress
from copy import copy

from promisecheck import targets
from promisecheck.engine.check import Check
from promisecheck.engine.search import Effort
from promisecheck.layers import LAYERS, RULES
from promisecheck.model.rule import Profile
from promisecheck.reports import rule_result


class Found(Exception):
    pass


def reproducer(target, rule_id):
    """The script from a default search of the rule's layer, which ends once the rule has failed."""
    rule = RULES[rule_id]
    layer = copy(LAYERS[rule.layer])
    layer.builds_on = ()
    profile = Profile.EXACT if rule.profile is Profile.EXACT else Profile.STANDARD

    def stop_if_found(_, harvest):
        if rule in harvest.findings and harvest.findings[rule].recurs:
            raise Found

    with Check(targets.resolve(target), profile, {layer.name: layer, **_others(layer)}) as check:
        check.on_progress = stop_if_found
        with suppress(Found):
            check.search(layer, Effort(), {})
        result = rule_result(check, check.verdict(rule))
    assert result.status == "fail", result
    return result.counterexample.reproducer


def _others(layer):
    return {name: other for name, other in LAYERS.items() if name != layer.name}
