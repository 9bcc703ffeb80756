"""A rule's example, with what a conforming runtime does on it."""

from typing import NamedTuple

from msgspec.structs import replace

from promisecheck.engine.check import Check
from promisecheck.model.rule import Rule
from promisecheck.reports.reproducers import snippet_of


class Example(NamedTuple):
    code: str
    events: list[str]
    """Empty if the runtime lacks what the example needs."""


def run_example(rule: Rule, runtime: Check, language: str) -> Example:
    layer = runtime.layers[rule.layer]
    scope, events = runtime.scope(layer), []
    if runtime.has(layer) and scope.allows(rule):
        events = layer.story(runtime.run(layer, rule.example), scope)
    hello = replace(runtime.hello, language=language, features=scope.features)
    return Example(snippet_of(layer, rule.example, runtime.target, hello), events)
