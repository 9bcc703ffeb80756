"""Twisted's inlineCallbacks and ensureDeferred."""

import twisted
from twisted.internet import defer

version = twisted.__version__
traits = {"yieldables": "deferreds", "reasons": "exceptions"}
wrap = defer.inlineCallbacks
cancel = defer.Deferred.cancel


def deferred():
    made = defer.Deferred()
    return made, made.callback, made.errback


def observe(made, on_value, on_error):
    def succeeded(value):
        on_value(value)
        return value

    def failed(failure):
        on_error(failure.value)
        return failure

    made.addCallbacks(succeeded, failed)


def co(generator_function):
    return defer.inlineCallbacks(generator_function)()


def run_coroutine(coroutine_function):
    return defer.ensureDeferred(coroutine_function())
