"""The package `promise`. It claims Promises/A+, so adoption keeps its default."""

from promise import Promise

traits = {"dispatch": "inline", "reasons": "exceptions"}
all = Promise.all


def deferred():
    promise = Promise()
    return promise, promise.do_resolve, promise.do_reject
