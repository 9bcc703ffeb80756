"""A rule's example, with what a conforming runtime does on it."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from promisecheck.engine.check import Check
from promisecheck.model.rule import Rule
from promisecheck.reports.reproducers import snippet_of
from promisecheck.reports.reproducers.printer import Unprintable

OTHER_LANGUAGE = {"javascript": "python", "python": "javascript"}


class Example(NamedTuple):
    language: str
    code: str
    runtime: str | None
    """The first runtime that has what the example needs, if one has."""
    events: list[str]


def example_of(rule: Rule, reference: Check, others: Iterable[Check], language: str) -> Example:
    """In `language`, unless the example is about something that only the other one has."""
    layer = reference.layers[rule.layer]
    runtime = next((each for each in (reference, *others) if _keeps(each, rule)), None)
    if runtime is not reference:
        language = runtime.hello.language if runtime else "python"
    speaker = runtime or reference
    scope = speaker.scope(layer)

    def code(language: str) -> str:
        hello = replace(speaker.hello, language=language, features=scope.features.union(rule.needs))
        return snippet_of(layer, rule.example, speaker.target, hello)

    events = layer.story(runtime.run(layer, rule.example), scope) if runtime else []
    name = runtime.target.name if runtime else None
    try:
        return Example(language, code(language), name, events)
    except Unprintable:
        return Example(OTHER_LANGUAGE[language], code(OTHER_LANGUAGE[language]), name, events)


def _keeps(runtime: Check, rule: Rule) -> bool:
    layer = runtime.layers[rule.layer]
    return runtime.has(layer) and runtime.scope(layer).allows(rule) and runtime.applies(rule)
