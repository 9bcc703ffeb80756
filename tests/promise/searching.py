"""Searches in this process, which spares a test the command's start-up and what it does not ask."""

from dataclasses import replace
from itertools import islice
from zlib import crc32

from layer_support import open_check
from promisecheck.engine.check import Known
from promisecheck.engine.plan import Effort
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import weight
from promisecheck.reports.results import Results

BOTH = ("promise", "combinator")
THINNING = 12
LARGEST_SHAPE = 200
"""The examples of the rules on size are larger."""


def thinned(layer):
    """A short run gets all examples and only the first shapes. This one gets some of all kinds."""

    def examples(scope):
        of_rules = {rule.example for rule in layer.rules}
        every = enumerate(layer.examples(scope))
        return [each for index, each in every if each in of_rules or index % THINNING == 0]

    def shapes(scope, random):
        some = islice(layer.shapes(scope, random), random.randrange(THINNING), None, THINNING)
        return (each for each in some if weight(each) < LARGEST_SHAPE)

    return replace(layer, examples=examples, shapes=shapes)


def results(target, profile="standard", name="", programs=300):
    """For each rule of both layers, from a thin search. Each name has a sample of its own."""
    layers = [thinned(LAYERS[each]) for each in BOTH]
    with open_check(target, profile, *layers) as check:
        rules = [rule for layer in layers for rule in layer.rules if check.applies(rule)]
        for layer in layers:
            check.search(layer, Effort(crc32(name.encode()), programs), Known())
            assert not check.evidence[layer.name].error
        return {rule.id: Results(check).of(check.verdict(rule)) for rule in rules}


def having(status, results):
    return {rule for rule, result in results.items() if result.status == status}
