"""A rule's example, with what a conforming runtime does on it."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from promisecheck.engine.check import Check
from promisecheck.model.rule import Rule
from promisecheck.model.target import Source
from promisecheck.model.trace import in_words
from promisecheck.reports.reproducers.reproducer import snippet_of
from promisecheck.reports.reproducers.writer import Unprintable

OTHER_LANGUAGE = {"javascript": "python", "python": "javascript"}


class Example(NamedTuple):
    language: str
    code: str
    runtime: str | None
    """The first runtime that has what the example needs, if one has."""
    events: list[str]


def example_of(rule: Rule, reference: Check, others: Iterable[Check], language: str) -> Example:
    """In `language`, unless the example is about something that only the other one has."""
    runtime = next((each for each in (reference, *others) if _keeps(each, rule)), None)
    if runtime is None:  # Most such rules are for the dialects of Python libraries.
        return Example(*_code(rule, reference, "python"), None, [])
    if runtime is not reference:
        language = runtime.hello.language
    layer = runtime.layers[rule.layer]
    events = layer.story(runtime.runners[layer.name].trace(rule.example), runtime.scope(layer))
    return Example(*_code(rule, runtime, language), runtime.target.name, in_words(events))


def _code(rule: Rule, runtime: Check, preferred: str) -> tuple[str, str]:
    """A language that can say the example, and the example in it."""
    layer = runtime.layers[rule.layer]
    features = runtime.scope(layer).features.union(rule.needs)

    def written_in(language: str) -> tuple[str, str]:
        hello = replace(runtime.hello, language=language, features=features, source=Source())
        return language, snippet_of(layer, rule.example, runtime.target, hello)

    try:
        return written_in(preferred)
    except Unprintable:
        return written_in(OTHER_LANGUAGE[preferred])


def _keeps(runtime: Check, rule: Rule) -> bool:
    layer = runtime.layers[rule.layer]
    return runtime.has(layer) and runtime.scope(layer).allows(rule) and runtime.applies(rule)
