"""Twisted's Deferred, gatherResults, DeferredList and race, which ECMAScript calls `any`."""

from collections import namedtuple

import twisted
from twisted.internet import defer
from twisted.logger import globalLogBeginner

# A failed Deferred is logged when it is collected.
globalLogBeginner.beginLoggingTo([], discardBuffer=True, redirectStandardIO=False)

version = twisted.__version__
traits = {
    "second_settle": "raises",
    "dispatch": "inline",
    "chaining": "in-place",
    "adoption": "own-from-handler",
    "reasons": "exceptions",
    "inputs": "promises",
    "any_losers": "cancelled",
    "empty_any": "pending",
}
cancel = defer.Deferred.cancel
Fulfilled, Rejected = namedtuple("Fulfilled", "value"), namedtuple("Rejected", "reason")


class AggregateError(Exception):
    def __init__(self, group):
        self.errors = [failure.value for failure in group.failures]


def deferred():
    made = defer.Deferred()
    return made, made.callback, made.errback


def pipe(made, on_value, on_error):
    made.addCallbacks(on_value, lambda failure: on_error(failure.value))


def observe(made, on_value, on_error):
    """A callback's result replaces the Deferred's, so each hands back what it was given."""

    def succeeded(value):
        on_value(value)
        return value

    def failed(failure):
        on_error(failure.value)
        return failure

    made.addCallbacks(succeeded, failed)


def all(inputs):
    return defer.gatherResults(inputs).addErrback(lambda failure: failure.value.subFailure)


def all_settled(inputs):
    return defer.DeferredList(inputs).addCallback(
        lambda pairs: [Fulfilled(result) if ok else Rejected(result.value) for ok, result in pairs]
    )


def any(inputs):
    def aggregate(failure):
        raise AggregateError(failure.value)

    return defer.race(inputs).addCallbacks(lambda indexed: indexed[1], aggregate)
