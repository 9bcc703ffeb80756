"""The package `pypromise`, whose module is called `promise`."""

from promise import Promise

traits = {"dispatch": "inline", "reasons": "exceptions"}
all = Promise.all


def deferred():
    promise = Promise()
    return promise, promise.fulfill, promise.reject
