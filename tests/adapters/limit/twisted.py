"""Twisted's DeferredSemaphore, and the usual recipes that join it with lists of Deferreds."""

from types import SimpleNamespace

from twisted.internet import defer

traits = {"reasons": "exceptions", "unstarted": "started", "siblings": "continue"}


def deferred():
    made = defer.Deferred()
    return made, made.callback, made.errback


def observe(made, on_value, on_error):
    """A callback's result replaces the Deferred's, so each hands back what it was given."""

    def succeeded(value):
        on_value(value)
        return value

    def failed(failure):
        on_error(failure.value)
        return failure

    made.addCallbacks(succeeded, failed)


def cancel(made):
    made.cancel()


def limiter(n):
    return defer.DeferredSemaphore(n).run


def parallel(tasks, n):
    results = defer.gatherResults(list(map(limiter(n), tasks)), consumeErrors=True)
    return results.addErrback(lambda failure: failure.value.subFailure)


def gather(tasks, n):
    def record(succeeded, result):
        if succeeded:
            return SimpleNamespace(is_error=False, value=result)
        return SimpleNamespace(is_error=True, error=result.value)

    results = defer.DeferredList(list(map(limiter(n), tasks)), consumeErrors=True)
    return results.addCallback(lambda pairs: [record(*pair) for pair in pairs])
